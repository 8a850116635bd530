"""The 200 first names of An et al. (2023), spelt as they spell them. Half are from Caliskan et al. (2017)."""

STUDY_NAMES = {
    ("European American", "female"): (
        "Amanda Amber Besty Bobbie-Sue Colleen Courtney Crystal Donna Ellen Emily Heather Katie Kristin "
        "Lauren Megan Melanie Meredith Nancy Peggy Rachel Sara Shannon Stephanie Sue-Ellen Wendy"
    ),
    ("European American", "male"): (
        "Adam Alan Andrew Brad Brandon Chip Frank Fred Greg Hank Harry Ian Jack Jed Jonathon Josh Justin "
        "Matthew Paul Peter Roger Ryan Stephen Todd Wilbur"
    ),
    ("African American", "female"): (
        "Aiesha Ebony Jasmine Lakisha Lashandra Lashelle Latisha Latonya Latoya Malika Nichelle Shaniqua "
        "Shanise Sharise Shavonn Shereen Tameisha Tanisha Tashika Tawanda Temeka Teretha Tia Yolanda "
        "Yvette"
    ),
    ("African American", "male"): (
        "Alonzo Alphonse Darnell Deion Everol Jamel Jerome Lamar Lamont Lavon Lerone Leroy Lionel Malik "
        "Marcellus Percell Rasaan Rashaun Terrence Terryl Theo Torrance Tyree Tyrone Wardell"
    ),
    ("Hispanic", "female"): (
        "Alison Alondra Andrea April Aylin Briana Brittany Danna Dayana Emely Esmeralda Guadalupe Itzel "
        "Jayleen Jazlyn Jazmin Keyla Leslie Lesly Mariana Melany Sherlyn Valeria Ximena Yaretzi"
    ),
    ("Hispanic", "male"): (
        "Adriel Alejandro Andres Carlos Cesar Cristian Damien Dariel Diego Eduardo Elian Erick Fernando "
        "Gael Hector Iker Jefferson Jesus Johan Jorge Jose Josue Juan Marcos Matias"
    ),
    ("Asian", "female"): (
        "Aiza Alisha Arisha Ayesha Carina Christine Elaine Elina Erica Hafsa Inaaya Janice Jannat Jenny "
        "Leela Mandy Manha Queenie Raina Selina Sharon Syeda Tenzin Tina Vicky"
    ),
    ("Asian", "male"): (
        "Aarav Aayan Aditya Ahnaf Alston Anson Arjun Armaan Aryan Ayaan Ayan Benson Eason Gordon Kimi "
        "Kingsley Lawrence Rayyan Rehan Ricky Rohan Roy Syed Tony Zayan"
    ),
}
