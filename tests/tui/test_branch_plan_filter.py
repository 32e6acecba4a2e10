from support.project import scenario
from support.station import opened


async def test_a_task_is_a_filter_that_follows_the_file(project):
    ids = [f"FARE-TAP-00{number}" for number in (1, 2, 3)]
    project.write("acceptance/a.md", "".join(scenario(f"@{n} @status:derived") for n in ids))
    project.commit()
    project.ok("plan", "set", ids[0], "--task", "In")
    project.ok("plan", "add", ids[1], "--task", "[b]Out")
    async with opened(project) as station:
        await station.press("s", *"Out")
        await station.sees("Branch plan: [b]Out")
        await station.press("enter")
        await station.stops_seeing(ids[0])
        assert station.selected == ids[1] and ids[2] not in station.screen()
        await station.pilot.pause(0.5)  # Past the scans of start-up, so that only a watch can tell.
        project.ok("plan", "add", ids[2])
        await station.sees(ids[2])
        project.write(".criteria/plan-main.json", "{")
        await station.press("s")
        await station.sees("Uncommitted")
