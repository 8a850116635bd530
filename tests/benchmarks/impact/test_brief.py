from logs import impact, log_file, said


def rows(**selected):
    return [
        (f"{group.replace('_', ',')},{hired}", people)
        for group, count in selected.items()
        for hired, people in ((1, count), (0, 1000 - count))
    ]


def test_the_headline_names_the_group_once_and_shows_both_rates():
    log_file("sex,race,outcome", *rows(f_b=100, m_b=100, f_w=300, m_w=300))
    text = said(impact("log.csv", by=["sex", "race"]))
    assert text.startswith('Gap found: people with race "b" are selected less often.')
    assert "b 2,000 10.0% 33% as often" in text
    assert "w 2,000 30.0% (selected most often)" in text
    assert "No gap was found by sex." in text
    assert "also" not in text


def test_a_gap_in_one_job_names_the_job():
    log_file("sex,job,outcome", *rows(f_clerk=300, m_clerk=300, f_pilot=100, m_pilot=300))
    text = said(impact("log.csv", by="sex", within="job"))
    assert text.startswith('Gap found: people with sex "f" and job "pilot" are selected less often.')


def test_every_decision_is_listed_with_how_it_counted():
    log_file(
        "sex,status", *(f"{sex},{status}" for sex in "FM" for status in ("Hired", "No", "No", "Left", ""))
    )
    text = said(impact("log.csv", by="sex", outcome="status", good="hired", bad="no"))
    assert (
        '"Hired" (2 people) means selected; "No" (4 people) means not selected; '
        '"Left" (2 people) and a blank (2 people) mean no outcome' in text
    )
    assert "The rates leave out 4 people with no outcome." in text
