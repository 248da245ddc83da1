"""The benchmark of `annotate`, whose problems are posed, searched and scored otherwise than the search's."""

ANNOTATION = "annotation(?:-development)?"
ANNOTATION_HITS = f"{RESULTS}/hits/{{problem}}.{{tool}}.jsonl"
ANNOTATED = TABLES["annotation"]


ruleorder: pose_annotation > pose_problem
ruleorder: score_annotation > score_searches


rule pose_annotation:
    input:
        rules.pose_problem.input,
    output:
        multiext(f"{PROBLEM}/", "queries.fa", "targets.fa"),
    log:
        f"{LOGS}/pose/{{problem}}.log",
    wildcard_constraints:
        problem=ANNOTATION,
    params:
        most_queries=CHOICES.most_queries,
        most_targets=CHOICES.most_targets,
    resources:
        mem_mb=doubles_on_retry(2000),
        runtime=doubles_on_retry(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/pose_annotation.py"


rule search_annotation:
    input:
        lambda wildcards: expand(
            f"{PROBLEM}/{{side}}.{'fa' if wildcards.tool == 'phmmer' else 'index'}",
            problem=wildcards.problem,
            side=SIDES,
        ),
    output:
        ANNOTATION_HITS,
    log:
        f"{LOGS}/search/{{problem}}.{{tool}}.log",
    threads: CONFIG.threads
    resources:
        mem_mb=doubles_on_retry(3000),
        runtime=doubles_on_retry(60),
    conda:
        ENVIRONMENT
    script:
        "../scripts/search_annotation.py"


rule score_annotation:
    input:
        pinned=rules.pose_problem.input,
        hits=[ANNOTATION_HITS.format(problem=problem, tool=tool) for problem, tool in ANNOTATED],
    output:
        f"{RESULTS}/annotation.tsv",
    log:
        f"{LOGS}/score/annotation.log",
    params:
        searches=ANNOTATED,
        most_queries=CHOICES.most_queries,
    resources:
        mem_mb=doubles_on_retry(3000),
        runtime=doubles_on_retry(20),
    conda:
        ENVIRONMENT
    script:
        "../scripts/score_annotation.py"
