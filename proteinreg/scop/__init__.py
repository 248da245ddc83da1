"""The protein benchmark's data: reading labelled domains, splitting them into tasks, and extending those with homologs.

Domains come from ASTRAL (`astral`, `rebuilt`) or from a user's labels (`labelled`), or arrive split (`presplit`).
`splits` draws each `Task`, and `extension` fills its positives with the hits that `homologs` finds.
"""
