"""From a dataset's files to subsets. Test images stay in a file of their own, which no tuning task names."""

IMAGE_FILES = [source.path for source in SOURCES.values()]
DECODED = digest(CONFIG.images.dataset, IMAGE_FILES)[:8]


rule decode:
    input:
        IMAGE_FILES,
    output:
        expand(f"resources/images/{DECODED}/{{part}}.npz", part=["train", "test"]),
    log:
        f"resources/logs/decode/{DECODED}.log",
    params:
        dataset=CONFIG.images.dataset,
    resources:
        mem_mb=doubles_on_retry(1500),
        runtime=doubles_on_retry(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/decode.py"


rule split:
    input:
        rules.decode.output,
    output:
        expand(f"{RESULTS}/tasks/{{role}}.json", role=ROLES),
    log:
        f"{LOGS}/split.log",
    params:
        images=CONFIG.images.model_dump(),
        goal="generate" if hasattr(CONFIG, "gan") else "classify",
        seed=CONFIG.seed,
        revision=RESULTS_REVISION,
    resources:
        mem_mb=doubles_on_retry(1000),
        runtime=doubles_on_retry(10),
    conda:
        ENVIRONMENT
    script:
        "../scripts/split_images.py"
