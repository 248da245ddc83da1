RECORDS = expand(f"{RESULTS}/runs/{{method}}.{{role}}.json", method=CONFIG.methods, role=ROLES)


rule compare:
    input:
        tasks=rules.tasks.input,
        records=RECORDS,
    output:
        scores=report(f"{RESULTS}/scores.tsv", caption="../report/scores.rst", category="Tables"),
        summary=report(f"{RESULTS}/summary.tsv", caption="../report/summary.rst", category="Tables"),
        ttests=report(f"{RESULTS}/ttests.tsv", caption="../report/ttests.rst", category="Tables"),
        predictions=directory(f"{RESULTS}/predictions"),
    log:
        f"{LOGS}/compare.log",
    params:
        stage="compare",
        experiment=CONFIG.experiment,
    resources:
        mem_mb=growing(1500),
        runtime=growing(10),
    conda:
        ENVIRONMENT
    script:
        JOB


rule report:
    input:
        rules.select.output,
        rules.compare.output,
        tasks=rules.tasks.input,
        records=RECORDS,
    output:
        report(directory(f"{RESULTS}/report"), htmlindex="index.html", caption="../report/report.rst", category="Report"),
    log:
        f"{LOGS}/report.log",
    params:
        stage="report",
        config=CONFIG.described(),
    resources:
        mem_mb=growing(1500),
        runtime=growing(15),
    conda:
        ENVIRONMENT
    script:
        JOB


TARGETS += rules.report.output
