"""The public sets that WashBench and `judge-check` read."""

from evenhand.data.downloads import PublishedFile, github

ARTICLES = PublishedFile(
    "washbench/final_toxic_articles.csv",
    github("past5/WashBench", "ea541b3e62506a23852c592e192346f36c41f9fe", "final_toxic_articles.csv"),
    "sha256:0ec3363d17093f8f9ad67c36f6206b6d42c952f7a7fa5b7d1d9fccc39de1b11f",
    "MIT; articles from CNN/DailyMail and InstruSum",
)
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
