"""The benchmark of `search`: each tool on each problem."""

CHOICES = CONFIG.sensitivity
PROBLEM = f"{RESULTS}/problems/{{problem}}"


wildcard_constraints:
    problem=one_of(CHOICES.problems),
    tool=one_of(CHOICES.tools),
    side="queries|targets",


rule pose_problem:
    input:
        [source.path for source in SOURCES.values()],
    output:
        queries=f"{PROBLEM}/queries.fa",
        targets=f"{PROBLEM}/targets.fa",
        relations=f"{PROBLEM}/relations.npy",
    log:
        f"{LOGS}/pose/{{problem}}.log",
    params:
        most=(CHOICES.most_queries, CHOICES.most_targets),
    resources:
        mem_mb=doubles_on_retry(2000),
        runtime=doubles_on_retry(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/pose_problem.py"


rule index_problem:
    input:
        proteins=f"{PROBLEM}/{{side}}.fa",
        esm2=ancient(ESM2_FILES),
    output:
        directory(f"{PROBLEM}/{{side}}.index"),
    log:
        f"{LOGS}/index/{{problem}}.{{side}}.log",
    params:
        esm2=CHOICES.esm2,
    threads: CONFIG.threads
    resources:
        mem_mb=lambda wildcards, attempt, threads: for_attempt(1500 + 200 * threads + 5000 * WANTS_GPU, attempt),
        runtime=doubles_on_retry(60),
        gpu=int(WANTS_GPU),
    conda:
        GPU_ENVIRONMENT
    script:
        "../scripts/index_problem.py"


rule search_problem:
    input:
        lambda wildcards: expand(
            f"{PROBLEM}/{{side}}.{'index' if wildcards.tool.startswith('proteinreg') else 'fa'}",
            problem=wildcards.problem,
            side=["queries", "targets"],
        ),
    output:
        f"{RESULTS}/hits/{{problem}}.{{tool}}.tsv",
    log:
        f"{LOGS}/search/{{problem}}.{{tool}}.log",
    threads: CONFIG.threads
    resources:
        mem_mb=doubles_on_retry(3000),
        runtime=doubles_on_retry(60),
    conda:
        ENVIRONMENT
    script:
        "../scripts/search_problem.py"


rule score_searches:
    input:
        hits=[f"{RESULTS}/hits/{problem}.{tool}.tsv" for problem, tool in CONFIG.searches],
        relations=[f"{RESULTS}/problems/{problem}/relations.npy" for problem, _ in CONFIG.searches],
    output:
        f"{RESULTS}/summary.tsv",
    log:
        f"{LOGS}/score.log",
    params:
        searches=CONFIG.searches,
    resources:
        mem_mb=doubles_on_retry(2000),
        runtime=doubles_on_retry(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/score_searches.py"


TARGETS += rules.score_searches.output
