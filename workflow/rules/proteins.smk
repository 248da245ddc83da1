"""From SCOP to tasks. Tuning tasks and test tasks stay in separate files, so that tuning cannot read a test task."""

SEARCHED = CONFIG.extension.engine != "none"
DATABASE = f"resources/databases/{digest(path_of('database'), CONFIG.extension.engine)[:8]}"
DATABASE_MB = 30_000 if CONFIG.extension.database == "uniref50" else 500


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
        layers=lambda wildcards: CONFIG.language_models()[MODELS[wildcards.model]],
    threads: CONFIG.threads
    resources:
        mem_mb=growing(3000),
        runtime=growing(60),
        gpu=int(WANTS_GPU),
    conda:
        ENVIRONMENT
    script:
        JOB


rule keep:
    input:
        tasks=f"{RESULTS}/tasks/test.json",
        trained=f"{RESULTS}/runs/{{method}}.test.json",
    output:
        directory(f"{RESULTS}/models/{{method}}"),
    log:
        f"{LOGS}/keep/{{method}}.log",
    params:
        stage="keep",
        plan=plan_of,
        seeds=lambda wildcards: CONFIG.seeds_of(wildcards.method),
    threads: CONFIG.threads
    resources:
        mem_mb=growing(3000),
        runtime=growing(60),
    conda:
        ENVIRONMENT
    script:
        JOB


if CONFIG.keep_models:
    TARGETS += expand(rules.keep.output, method=[name for name, plan in PLANS.items() if plan.family in NETWORKS])
