"""`health` and `doctor` beside a running agent."""

from testbed.process import wait_for
from tests.agent import sounds
from tests.agent.running import cli, patched
from tv_sound_agent.service import health


def test_health_follows_judged_seconds(start_agent, tmp_path):
    def check():
        return cli("health", "--state-dir", tmp_path / "agent")

    impatient = "from tv_sound_agent.service import worker; worker._NO_SOUND_FAULT_S = 3"
    agent = start_agent("--name", "Den", command=patched(impatient))
    agent.says("level")
    assert (check().returncode, check().stdout) == (0, "Den is listening\n")
    agent.sound = None
    wait_for("the fault", lambda: not health.ask(agent.folder)[0].hearing)
    assert (check().returncode, check().stdout) == (1, "Den gets no sound\n")
    agent.kill()
    assert "no agent is running" in check().stderr


def test_doctor_fails_unless_the_agent_runs_and_reaches_the_broker(start_agent, broker, watcher):
    agent = start_agent("--mqtt", broker.url)
    watcher.until_status("online")

    def faults():
        result = cli("doctor", "--input", sounds.TV, "--mqtt", broker.url, "--state-dir", agent.folder)
        found = [line for line in result.stdout.splitlines() if line.startswith("FAULT")]
        assert result.returncode == bool(found)
        return "\n".join(found)

    assert faults() == ""
    assert set(watcher.all("status")) == {"online"}, "the probe leaves no will"
    broker.stop()
    assert "is listening, and cannot reach the broker" in faults()
    broker.start()
    agent.stop()
    assert faults().startswith("FAULT  Agent: not running")
