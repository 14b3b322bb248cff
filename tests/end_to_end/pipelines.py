"""Home Assistant's default voice pipeline."""


def update_pipeline(api, **changes):
    pipeline = api.command("assist_pipeline/pipeline/get")
    api.command("assist_pipeline/pipeline/update", pipeline_id=pipeline.pop("id"), **pipeline | changes)


def pipeline_runs(api):
    """Return how many runs have been started, as Home Assistant itself records them."""
    pipeline_id = api.command("assist_pipeline/pipeline/get")["id"]
    return len(api.command("assist_pipeline/pipeline_debug/list", pipeline_id=pipeline_id)["pipeline_runs"])
