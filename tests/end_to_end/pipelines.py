"""Home Assistant's default voice pipeline, and its own record of the last ten runs."""

from datetime import datetime


def update_pipeline(api, **changes):
    pipeline = api.command("assist_pipeline/pipeline/get")
    api.command("assist_pipeline/pipeline/update", pipeline_id=pipeline.pop("id"), **pipeline | changes)


def stt_engines(api):
    return [pipeline["stt_engine"] for pipeline in api.command("assist_pipeline/pipeline/list")["pipelines"]]


def pipeline_runs(api):
    """Return the ids of the runs, oldest first."""
    pipeline_id = api.command("assist_pipeline/pipeline/get")["id"]
    runs = api.command("assist_pipeline/pipeline_debug/list", pipeline_id=pipeline_id)["pipeline_runs"]
    return [run["pipeline_run_id"] for run in runs]


def last_run(api):
    """Return the data of each event of the last run so far, by type, with its Unix time under `at`."""
    ids = {"pipeline_id": api.command("assist_pipeline/pipeline/get")["id"], "pipeline_run_id": pipeline_runs(api)[-1]}
    return {
        event["type"]: (event["data"] or {}) | {"at": datetime.fromisoformat(event["timestamp"]).timestamp()}
        for event in api.command("assist_pipeline/pipeline_debug/get", **ids)["events"]
    }
