usage:
  mandatory-flags:
    desc: The config is config.yaml at the top of the working folder. config/README.md describes it.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
