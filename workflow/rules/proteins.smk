"""From SCOP to tasks. Tuning tasks and test tasks stay in separate files, so that tuning cannot read a test task."""

SEARCHED = CONFIG.extension.engine != "none"
DATABASE = f"resources/databases/{digest(path_of('database'), CONFIG.extension.engine)[:8]}"
DATABASE_MB = 30_000 if CONFIG.extension.database == "uniref50" else 500
# Each ESM-2 model with the layers that some run can ask for.
LAYERS = {}
for plan in PLANS.values():
    for name in plan.values_of("model"):
        LAYERS[name] = sorted({*LAYERS.get(name, []), *plan.layers})
MODELS = {digest(name)[:8]: name for name in LAYERS}


def features_for(method, role):
    return [f"{RESULTS}/tasks/{role}.{digest(name)[:8]}.embedded" for name in PLANS[method].values_of("model")]


rule split:
    input:
        source=path_of("scop"),
        task_list=path_of("task_list"),
        names=path_of("names"),
    output:
        expand(f"{RESULTS}/tasks/{{role}}.drawn.json", role=ROLES),
    log:
        f"{LOGS}/split.log",
    params:
        stage="split",
        data=CONFIG.data.model_dump(),
        seed=CONFIG.seed,
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    conda:
        ENVIRONMENT
    script:
        JOB


rule index:
    input:
        path_of("database"),
    output:
        directory(DATABASE),
    log:
        f"resources/logs/index/{Path(DATABASE).name}.log",
    params:
        stage="index",
        engine=CONFIG.extension.engine,
        sha256=CONFIG.extension.sha256,
    resources:
        mem_mb=growing(1000),
        runtime=growing(10 + DATABASE_MB / 100),
    conda:
        ENVIRONMENT
    script:
        JOB


rule extend:
    input:
        tasks=f"{RESULTS}/tasks/{{role}}.drawn.json",
        database=DATABASE if SEARCHED else [],
    output:
        f"{RESULTS}/tasks/{{role}}.json",
    log:
        f"{LOGS}/extend/{{role}}.log",
    params:
        stage="extend",
        extension=CONFIG.extension.model_dump(),
        max_length=CONFIG.data.max_length,
        seed=CONFIG.seed,
    threads: 16 if DATABASE_MB > 500 else CONFIG.threads
    resources:
        mem_mb=growing(1000 + DATABASE_MB),
        runtime=lambda wildcards, attempt, threads: int((10 + DATABASE_MB / 10 / threads) * 2 ** (attempt - 1)),
    conda:
        ENVIRONMENT
    script:
        JOB


rule tasks:
    localrule: True
    input:
        expand(f"{RESULTS}/tasks/{{role}}.json", role=ROLES),


rule embed:
    input:
        tasks=f"{RESULTS}/tasks/{{role}}.json",
        model="resources/esm2/{model}.json",
    output:
        touch(f"{RESULTS}/tasks/{{role}}.{{model}}.embedded"),
    log:
        f"{LOGS}/embed/{{role}}.{{model}}.log",
    params:
        stage="embed",
        model=lambda wildcards: MODELS[wildcards.model],
        layers=lambda wildcards: LAYERS[MODELS[wildcards.model]],
    threads: CONFIG.threads
    resources:
        mem_mb=growing(3000),
        runtime=growing(60),
        gpu=int(WANTS_GPU),
    conda:
        ENVIRONMENT
    script:
        JOB


rule fetch_model:
    localrule: True
    input:
        lambda wildcards: sorted(Path(MODELS[wildcards.model]).glob("model.safetensors")),
    output:
        "resources/esm2/{model}.json",
    log:
        "resources/logs/fetch_model/{model}.log",
    params:
        stage="fetch_model",
        model=lambda wildcards: MODELS[wildcards.model],
    conda:
        ENVIRONMENT
    script:
        JOB
