"""Downloads run on the submitting host, since compute nodes often have no network."""


rule fetch:
    localrule: True
    output:
        "resources/downloads/{download}",
    log:
        "resources/logs/fetch/{download}.log",
    wildcard_constraints:
        download=one_of(path.removeprefix("resources/downloads/") for path in DOWNLOADS),
    params:
        download=lambda wildcards, output: DOWNLOADS[output[0]],
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch.py"


rule fetch_model:
    localrule: True
    input:
        lambda wildcards: sorted(Path(MODELS[wildcards.model]).glob("model.safetensors")),
    output:
        "resources/esm2/{model}.json",
    log:
        "resources/logs/fetch_model/{model}.log",
    params:
        model=lambda wildcards: MODELS[wildcards.model],
    conda:
        ENVIRONMENT
    script:
        "../scripts/fetch_model.py"
