from support.glossary import TERMS, with_glossary, write_terms
from support.station import opened


async def test_terms_are_read_searched_and_followed(project):
    with_glossary(project, "the {pass.lower} is charged\n    | {pass.plural} | 2 |")
    async with opened(project) as station:
        await station.sees("the travel card is charged")
        assert station.screen().count("A Travel Card pays") == 2
        assert "Travel Cards" in station.screen()
        write_terms(project, "Token")
        await station.until(lambda: station.screen().count("A Token pays") == 2)
        project.write(TERMS, "{")
        await station.sees("terms are not expanded")
        await station.sees("A {pass} pays")
        write_terms(project, "Oyster")
        await station.sees("A Oyster pays")
        await station.press("/", *"oyster pays", "enter")
        await station.stops_seeing("Coins")
        await station.press("a")
        await station.until(lambda: "@status:accepted" in project.read("acceptance/a.md"))
    item = project.json("show", "FARE-TAP-001")
    assert item["title"] == "A {pass} pays" and not item["changed"]


async def test_the_word_diff_is_read_with_its_terms(project):
    with_glossary(project, "the {pass.lower} is charged")
    project.ok("accept", "FARE-TAP-001")
    project.write("acceptance/a.md", project.read("acceptance/a.md").replace("charged", "spared"))
    async with opened(project) as station:
        await station.sees("the travel card is [-charged-]")
