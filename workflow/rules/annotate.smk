"""The domains of a sheet of proteomes: one job indexes each part, and one annotates it."""

CHOICES = CONFIG.annotate
# The key of a file is `library` or `proteomes/<name>`. What is an index already is one part, and stays where it is.
FILES = {role.removeprefix("sequences "): file for role, file in SOURCES.items() if role.startswith("sequences ")}
IS_INDEX = {key: Path(file.path).is_dir() for key, file in FILES.items()}
PARTS = {key: range(1, 2 if key == "library" or IS_INDEX[key] else CHOICES.parts + 1) for key in FILES}
PROTEOME = f"{RESULTS}/proteomes/{{name}}"


wildcard_constraints:
    key="library|proteomes/[^/]+",
    name="[^/]+",
    part=r"\d+",


def index_of(key, part=1):
    return FILES[key].path if IS_INDEX[key] else f"{RESULTS}/indexes/{key}/{part}"


def part_residues(key):
    return costs.residues_in(FILES[key]) / len(PARTS[key])


def indexing_minutes(wildcards, attempt, threads):
    seconds = costs.encoding_seconds(part_residues(wildcards.key), WANTS_GPU)
    return for_attempt(costs.job_minutes(seconds, threads), attempt)


def annotating_minutes(wildcards, attempt, threads):
    seconds = costs.sweep_seconds(part_residues(f"proteomes/{wildcards.name}"), part_residues("library"))
    return for_attempt(costs.job_minutes(seconds, threads), attempt)


for name, pattern, parts in (("library", "library", 1), ("proteome", "proteomes/{name}", CHOICES.parts)):

    rule:
        name:
            f"cut_{name}"
        input:
            lambda wildcards, pattern=pattern: FILES[pattern.format(**wildcards)].path,
        output:
            proteins=temp(f"{RESULTS}/parts/{pattern}/count.txt"),
            parts=temp([f"{RESULTS}/parts/{pattern}/{part}.jsonl" for part in range(1, parts + 1)]),
        log:
            f"{LOGS}/cut/{pattern}.log",
        params:
            reading=CHOICES.model_dump(include={"skip_invalid", "assume_protein"}),
            are_queries=name == "proteome",
        resources:
            mem_mb=doubles_on_retry(1000),
            runtime=doubles_on_retry(30),
        conda:
            ENVIRONMENT
        script:
            "../scripts/cut.py"


rule index_part:
    input:
        part=f"{RESULTS}/parts/{{key}}/{{part}}.jsonl",
        esm2=ancient(ESM2_FILES),
    output:
        directory(f"{RESULTS}/indexes/{{key}}/{{part}}"),
    log:
        f"{LOGS}/index/{{key}}.{{part}}.log",
    # Snakemake would not notice a change to how the parts were cut, since they have been deleted.
    params:
        esm2=CHOICES.esm2,
        cut_from=lambda wildcards: (FILES[wildcards.key].path, len(PARTS[wildcards.key])),
        reading=CHOICES.model_dump(include={"skip_invalid", "assume_protein"}),
    threads: CONFIG.threads
    resources:
        mem_mb=lambda wildcards, attempt, threads: for_attempt(1500 + 200 * threads + 5000 * WANTS_GPU, attempt),
        runtime=indexing_minutes,
        gpu=int(WANTS_GPU),
    conda:
        GPU_ENVIRONMENT
    script:
        "../scripts/index_part.py"


rule annotate_part:
    input:
        proteins=lambda wildcards: index_of(f"proteomes/{wildcards.name}", wildcards.part),
        library=index_of("library"),
        families=path_of("families"),
        labels=path_of("labels"),
        names=path_of("names"),
    output:
        temp(f"{RESULTS}/parts/proteomes/{{name}}/{{part}}.annotations"),
    log:
        f"{LOGS}/annotate/{{name}}.{{part}}.log",
    params:
        evalue=CHOICES.evalue,
    threads: CONFIG.threads
    resources:
        mem_mb=lambda wildcards, attempt, threads: for_attempt(1000 + 200 * threads, attempt),
        runtime=annotating_minutes,
    conda:
        ENVIRONMENT
    script:
        "../scripts/annotate_part.py"


rule write_annotations:
    input:
        lambda wildcards: expand(
            rules.annotate_part.output, name=wildcards.name, part=PARTS[f"proteomes/{wildcards.name}"]
        ),
    output:
        domains=f"{PROTEOME}/domains.{CHOICES.format}",
        proteins=f"{PROTEOME}/proteins.tsv",
        counts=f"{PROTEOME}/counts.tsv",
        page=f"{PROTEOME}/domains.html",
    log:
        f"{LOGS}/write/{{name}}.log",
    params:
        choices=CHOICES.model_dump(exclude={"sheet"}),
        proteome=lambda wildcards: FILES[f"proteomes/{wildcards.name}"].path,
    resources:
        mem_mb=doubles_on_retry(1000),
        runtime=doubles_on_retry(30),
    conda:
        ENVIRONMENT
    script:
        "../scripts/write_annotations.py"


rule count_superfamilies:
    input:
        expand(rules.write_annotations.output.counts, name=CONFIG.proteomes),
    output:
        f"{RESULTS}/superfamilies.tsv",
    log:
        f"{LOGS}/count.log",
    params:
        names=list(CONFIG.proteomes),
    resources:
        mem_mb=doubles_on_retry(2000),
        runtime=doubles_on_retry(30),
    conda:
        ENVIRONMENT
    script:
        "../scripts/count_superfamilies.py"


TARGETS += expand(rules.write_annotations.output, name=CONFIG.proteomes) + list(rules.count_superfamilies.output)
