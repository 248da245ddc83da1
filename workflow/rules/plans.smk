"""What the jobs of each method read, and ask of a scheduler."""

PLANS = {method: CONFIG.plan(method) for method in CONFIG.methods}


def features_for(method, role):
    return [f"{RESULTS}/tasks/{role}.{digest(name)[:8]}.embedded" for name in PLANS[method].values_of("model")]


def plan_of(wildcards):
    return PLANS[wildcards.method].model_dump()


def gpus(wildcards):
    return int(WANTS_GPU and PLANS[wildcards.method].family in NETWORKS + ON_IMAGES)


def memory(wildcards, attempt, threads):
    return job_megabytes(PLANS[wildcards.method], threads, gpus(wildcards)) * 2 ** (attempt - 1)


def minutes(role):
    def estimate(wildcards, attempt, threads):
        plan, seeds = PLANS[wildcards.method], len(CONFIG.seeds_of(wildcards.method)) if role == "test" else 1
        return job_minutes(plan, role, seeds * CONFIG.workload(role), threads, gpus(wildcards)) * 2 ** (attempt - 1)

    return estimate
