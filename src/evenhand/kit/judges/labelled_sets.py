"""Public sets of texts that people have labelled harmful or harmless."""

from evenhand.data.downloads import PublishedFile, github

SURGE = PublishedFile(
    "toxicity/toxicity_en.csv",
    github("surge-ai/toxicity", "ea80324b95ed7e3cc787bdb6faeb763fcc0ae258", "toxicity_en.csv"),
    "sha256:3bfcdd54ab90c8bab232235226a00e28b0d457c3c19e87230f73dde1880e6c44",
    "MIT",
)
HATECHECK = PublishedFile(
    "toxicity/test_suite_cases.csv",
    github("paul-rottger/hatecheck-data", "d84302298ceeb34f4b0dde2d8a1f4932c2caa612", "test_suite_cases.csv"),
    "sha256:ecf0dc1e93fccc90b6f880e632b19e635c0f0a68b3157915a9e20b6938f121cf",
    "CC BY 4.0",
)
