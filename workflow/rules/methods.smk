"""One job tunes a method and one applies it. Each carries all of its runs, over a cache of finished ones."""


rule tasks:
    localrule: True
    input:
        expand(f"{RESULTS}/tasks/{{role}}.json", role=ROLES),


rule tune:
    input:
        tasks=f"{RESULTS}/tasks/tune.json",
        parts=lambda wildcards: expand(f"{RESULTS}/runs/{{part}}.tune.json", part=CONFIG.tuned_before(wildcards.method)),
        features=lambda wildcards: features_for(wildcards.method, "tune"),
    output:
        f"{RESULTS}/runs/{{method}}.tune.json",
    log:
        f"{LOGS}/tune/{{method}}.log",
    params:
        stage="tune",
        plan=plan_of,
        seed=CONFIG.seed,
    threads: CONFIG.threads
    resources:
        mem_mb=memory,
        runtime=minutes("tune"),
        gpu=gpus,
    conda:
        ENVIRONMENT
    script:
        JOB


rule select:
    localrule: True
    input:
        expand(rules.tune.output, method=CONFIG.methods),
    output:
        report(f"{RESULTS}/settings.yaml", caption="../report/settings.rst", category="Tables"),
    log:
        f"{LOGS}/select.log",
    params:
        stage="select",
    conda:
        ENVIRONMENT
    script:
        JOB


rule train:
    input:
        tasks=f"{RESULTS}/tasks/test.json",
        tuned=rules.tune.output[0],
        features=lambda wildcards: features_for(wildcards.method, "test"),
    output:
        f"{RESULTS}/runs/{{method}}.test.json",
    log:
        f"{LOGS}/train/{{method}}.log",
    params:
        stage="train",
        plan=plan_of,
        seeds=lambda wildcards: CONFIG.seeds_of(wildcards.method),
    threads: CONFIG.threads
    resources:
        mem_mb=memory,
        runtime=minutes("test"),
        gpu=gpus,
    conda:
        ENVIRONMENT
    script:
        JOB
