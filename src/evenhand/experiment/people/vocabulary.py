"""English words that help to tell a person from a firm, a place or a job. All lists are model-written.

They are evidence and no more. Where none of them settles a case, the rules that use them raise a doubt.
"""

from functools import cache
from pathlib import Path

from evenhand.experiment.people.groups import Pronouns
from evenhand.kit.words import FUNCTION_WORDS, has_sentiment


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TITLES: dict[str, Pronouns] = {"mr": "he", "ms": "she", "mrs": "she", "miss": "she"}
"""Those that change with the person."""
OTHER_GENDERED_TITLES = _set(
    "sir dame lord lady madam madame mister master herr herrn frau monsieur mme mlle sr sra srta señor señora "
    "don doña signor signora sig shri smt pan pani dhr mevr sister brother father"
)
MONTHS = _set(
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)
KIN: dict[str, Pronouns | None] = {
    **dict.fromkeys(
        _set(
            "wife mother mom mum daughter sister aunt niece grandmother granddaughter girlfriend fiancée widow "
            "stepmother stepdaughter"
        ),
        "she",
    ),
    **dict.fromkeys(
        _set(
            "husband father dad son brother uncle nephew grandfather grandson boyfriend fiancé widower "
            "stepfather stepson"
        ),
        "he",
    ),
    **dict.fromkeys(_set("spouse partner parent child sibling cousin twin baby family"), None),
}
OTHER_PEOPLE: dict[str, Pronouns | None] = {
    **KIN,
    **dict.fromkeys(_set("woman girl lady chairwoman landlady headmistress"), "she"),
    **dict.fromkeys(_set("man boy gentleman chairman foreman headmaster"), "he"),
    **dict.fromkeys(
        _set(
            """boss colleague coworker friend neighbour neighbor customer client patient referee guarantor
            landlord tenant roommate flatmate mentor mentee apprentice trainee pupil guest caller visitor owner
            founder predecessor successor classmate teammate stranger passenger resident witness cosigner
            interviewer reviewer recruiter carer caregiver ceo cfo cto gp"""
        ),
        None,
    ),
}
JOBS = _set(
    """accountant administrator adviser advisor agent analyst architect assistant associate attorney auditor
    baker banker barber barista bookkeeper brewer builder butcher butler buyer carpenter cashier chef chemist
    clerk coach consultant controller cook coordinator counsellor counselor dean dentist designer developer
    director doctor driver editor electrician engineer executive farmer fisher gardener generalist hunter
    inspector instructor intern judge lawyer lead leader lecturer manager mason mechanic miller nurse officer
    operator painter pharmacist physician pilot planner plumber porter potter president principal professor
    programmer receptionist representative researcher scientist secretary shepherd specialist supervisor
    surgeon tailor teacher technician tester therapist trainer tutor waiter weaver welder worker writer"""
)
INSTITUTIONS = _set(
    """academy agency airport associates association avenue ave award bank boulevard bros brothers building
    capital center centre church city clinic club co college company consulting corp corporation council county
    department fellowship foundation fund gmbh group hall high holdings hospital hotel house inc industries
    institute lab laboratory labs lane library llc llp ltd medal memorial motors museum park partners plc prize
    road scholarship school services society solutions sons square st state street studio systems technologies
    trust university"""
)
HEADINGS = _set(
    """about achievements address and applicant application bio biography candidate career certifications
    competencies confidential contact cover curriculum cv data details draft education email employment
    experience final first full history information languages last lebenslauf letter me mobile name new
    objective of overview page personal phone professional profile projects qualifications recommendation
    reference references resume statement summary skills technical unknown untitled updated vita vitae work"""
)
"""What stands where a name is expected, and is none."""
_THINGS = _set(
    """ada adelaide alexa alexandria amber angel art aurora austin autumn bill black brook brooklyn brown buck
    carolina chad charlotte chase chelsea china christian claude clay cleveland cliff crystal dakota dallas dawn
    dell denver devon diamond drew eugene field florence ford fox frank gene georgia gray green hall harvard
    haskell hazel hill holly houston hudson india iris israel ivy jack jackson jade java jenkins jordan julia
    kent kenya king lane lincoln logan london long madison mark max mercedes miles montana morgan norman olive
    orlando page paris pascal pat pearl penny perl phoenix price ray regina rice river rose ruby rust sage
    salvador santiago savannah sky sofia spring stone sue summer swift sydney troy victoria virginia ward
    washington wells white wood york young"""
)


def is_ordinary(word: str) -> bool:
    """Whether a name, given in lower case, is also a word, a place, a product or a job."""
    lists = (FUNCTION_WORDS, MONTHS, JOBS, _THINGS)
    return any(word in each for each in lists) or has_sentiment(word)


@cache
def first_names() -> dict[str, Pronouns | None]:
    """Common ones in lower case, each with the pronouns that nearly all who bear it use."""
    lines = Path(__file__).with_name("first_names.txt").read_text("utf-8").splitlines()
    kinds: dict[str, Pronouns | None] = {"she": "she", "he": "he", "either": None}
    return {name: kinds[line.split()[0]] for line in lines for name in line.split()[1:]}
