"""How each method's work is shared among jobs, what they read, and what they ask of a scheduler."""

PLANS = {method: CONFIG.plan(method) for method in CONFIG.methods}
TUNED = [method for method, plan in PLANS.items() if plan.needs_tuning]
TASKS_PER_JOB = CONFIG.tasks_per_job or int(from_profile("tasks_per_job") or 0)
STARTED = time.time()


wildcard_constraints:
    method=one_of(PLANS),
    # A job that takes all the tasks has no shard, and writes straight into the results folder.
    shard="shards/[^/]+/" if TASKS_PER_JOB else "(shards/[^/]+/)?",


def gpus(wildcards):
    return int(WANTS_GPU and KINDS[PLANS[wildcards.method].kind].uses_gpu)


def environment(wildcards):
    """Give a method's conda environment. Snakemake would look for a relative path in the working folder."""
    if wildcards.method in RIVALS:
        return str(ENVIRONMENTS / f"{RIVALS[wildcards.method].environment}.yaml")
    return GPU_ENVIRONMENT if gpus(wildcards) else ENVIRONMENT


def shards_of(role):
    return shards.numbered_shards(shards.shard_count(CONFIG.task_count(role), TASKS_PER_JOB))


def method_shards(wildcards, role):
    if not gpus(wildcards):
        return shards_of(role)
    plan, seeds = PLANS[wildcards.method], len(CONFIG.seeds_of(wildcards.method))
    count = shards.gpu_shard_count(CONFIG.task_count(role), TASKS_PER_JOB, plan, seeds, tuning=role == "tune")
    return shards.numbered_shards(count)


def tasks_file(role, shard=""):
    """Name the tasks that a job reads. A job on one protein task waits for that task's extension alone."""
    folder = shard if CONFIG.kind == "proteins" and shards.is_one_task(shard) else ""
    return f"{RESULTS}/{folder}tasks/{role}.json"


def page_inputs(wildcards):
    """List what a page needs: a test task's own runs, or for a tuning task all the tuning."""
    if wildcards.task in (CONFIG.task_names("test") or []):
        shard = shards.task_shard(wildcards.task)
        return {"tasks": [tasks_file("test", shard)], "records": expand(rules.train.output, shard=shard, method=PLANS)}
    if CONFIG.task_names("tune"):
        return {"tasks": [tasks_file("tune")], "records": expand(TUNING_RECORD, method=PLANS)}
    return {"tasks": rules.tasks.input, "records": RECORDS}


def features_for(method, role, shard=""):
    if shards.is_one_task(shard):
        folders = [shard]
    elif not TASKS_PER_JOB:
        folders = [""]
    else:
        folders = shards.numbered_shards(1) if WANTS_GPU else shards_of(role)
    models = [digest(name)[:8] for name in PLANS[method].values_of("model")]
    return [f"{RESULTS}/{folder}tasks/{role}.{model}.embedded" for folder in folders for model in models]


def plan_of(wildcards):
    return PLANS[wildcards.method].model_dump()


def seeds_of(wildcards):
    return CONFIG.seeds_of(wildcards.method)


def memory(wildcards, attempt, threads):
    return for_attempt(costs.job_megabytes(PLANS[wildcards.method], threads, gpus(wildcards)), attempt)


def minutes(role):
    def estimate(wildcards, attempt, threads):
        share = shards.fraction(wildcards.get("shard", ""), CONFIG.task_count(role))
        seconds = share * costs.method_seconds(CONFIG, PLANS[wildcards.method], role)
        return for_attempt(costs.job_minutes(seconds, threads, gpus(wildcards)), attempt)

    return estimate


def extension_megabytes(wildcards, attempt):
    # The size is read again here, since the database may have been downloaded by now.
    return for_attempt(1000 + (costs.database_megabytes(DATABASE) if DATABASE else 0), attempt)


def extension_minutes(wildcards, attempt, threads):
    tasks = CONFIG.task_count(wildcards.role)
    seconds = costs.search_seconds(DATABASE, tasks) * shards.fraction(wildcards.shard, tasks) if DATABASE else 0
    return for_attempt(costs.job_minutes(seconds, threads), attempt)
