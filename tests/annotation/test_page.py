"""The page of `annotate`, `search` and `scan`, driven in a real browser."""

import html
import json
import os
import re
import subprocess
from dataclasses import replace

from made_up_hits import made_up_hit
from support import needs

from proteinreg.annotation import Annotation
from proteinreg.annotation.choosing import Rule, choose_domains
from proteinreg.annotation.library import Labels
from proteinreg.annotation.writing import write_annotations
from proteinreg.hits.family_hit import FamilyHit
from proteinreg.hits.hit import Query
from proteinreg.hits.page import write_page
from proteinreg.hits.results import Results

pytestmark = needs("chromium")

MARKUP = '</script><img src=x onerror="document.title=1"><!--<script>'
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
HELPERS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.innerText.trim());
const ROWS = "#summary > div > table > tbody > tr[tabindex]";
const type = (text) => { all("#filter")[0].value = text; all("#filter")[0].dispatchEvent(new Event("input")); };
const sortBy = (name) => all("th").find((heading) => heading.textContent === name).click();
const seen = {};
"""


def in_browser(page, script):
    """Open the page, run the script after the page's own, and give what it put into `seen`."""
    ending = 'document.body.innerHTML = "<output></output>"; all("output")[0].textContent = JSON.stringify(seen)'
    driven = page.with_name("driven.html")
    driven.write_text(f'{page.read_text()}<script type="module">{HELPERS}{script};{ending}</script>')
    options = ["--headless", "--disable-gpu", "--no-first-run", f"--user-data-dir={page.parent}/profile", *OFFLINE]
    options += ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["chromium", *options, "--dump-dom", driven.as_uri()]
    document = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    return json.loads(html.unescape(re.search("<output>(.*)</output>", document, re.S)[1]))


def page_of(kind, queries, hits, folder):
    with (folder / "page.html").open("w") as stream:
        write_page(Results(kind, queries, lambda number, _: iter(hits[number]), "targets.fa", 9, 1.0), stream)
    return folder / "page.html"


def test_a_proteome_can_be_filtered_sorted_and_opened(tmp_path):
    labels = Labels({"c.1.1": "Triosephosphate isomerase", "c.1.10": "Aldolase", "b.1.1": MARKUP})
    host = made_up_hit("host c.1.1.1", 1, 300, 1e-30, row="A" * 70 + "-" * 100 + "A" * 130)
    kinds = [[], [made_up_hit("d c.1.10.1", 1, 99, 0.005)], [host, made_up_hit("guest b.1.1.1", 71, 170, 1e-5)]]
    domains = [choose_domains(hits, labels, Rule()) for hits in kinds]
    proteins = (Query(f"sp|P{i}", f"Enzyme OS=Mus musculus OX=10090 GN=gene{i} PE=1", "S" * 400) for i in range(5000))
    annotations = (Annotation(protein, domains[i % 3]) for i, protein in enumerate(proteins))
    write_annotations(annotations, tmp_path / "table", page=tmp_path / "page.html", title=MARKUP)
    seen = in_browser(
        tmp_path / "page.html",
        """
        seen.first = texts(`${ROWS}:first-child td`).slice(0, 3);
        seen.drawn = all(ROWS).length;
        sortBy("E-value");
        seen.best = texts(`${ROWS} td:nth-child(6)`)[0];
        type("c.1.1");
        seen.count = texts("#count")[0];
        type("GENE4997 mus");
        seen.bars = all(".picture i").map((bar) => [bar.textContent, bar.className, bar.style.left]).sort();
        all(".picture i.strong")[0].click();
        seen.alignment = texts("pre")[0].split("\\n")[2].split(/ +/);
        seen.names = texts(".opened tr[tabindex] td:nth-child(2)");
        seen.title = document.title;
        seen.loaded = all("img").length + performance.getEntriesByType("resource").length;
        """,
    )
    assert seen == {
        "first": ["gene0\nsp|P0", "Enzyme", "400"],
        "drawn": 100,
        "best": "1.0e-30",
        "count": "1,666 of 5,000 proteins",
        "bars": [["b.1.1", "strong", "17.5%"], ["c.1.1", "certain", "0%"], ["c.1.1", "certain", "42.5%"]],
        "alignment": ["guest", "1", "A" * 90, "90"],
        "names": ["Triosephosphate isomerase", MARKUP],
        "title": MARKUP,
        "loaded": 0,
    }


def test_a_search_leads_with_the_best_other_protein_and_shades_weak_hits(tmp_path):
    hits = [made_up_hit("protein", 1, 99, 1e-90, row="S" * 99), made_up_hit("near Kinase", 1, 99, 1e-28)]
    hits += [made_up_hit(f"far{i}", 1, 99, 0.9) for i in range(150)]
    queries = [Query("protein", "", "S" * 1000), Query("lonely", "", "S")]
    seen = in_browser(
        page_of("query", queries, [hits, []], tmp_path),
        """
        seen.summary = all(ROWS).map((row) => [...row.cells].slice(4).map((cell) => cell.textContent));
        all(ROWS)[0].click();
        seen.styles = all(".opened tr[tabindex]").slice(0, 3).map((row) => row.className);
        seen.note = texts(".opened p")[0];
        """,
    )
    assert seen["summary"] == [["near Kinase", "1.0e-28", "151"], ["No hit", "–", "0"]]
    assert seen["styles"] == ["weak", "certain", "weak"]
    assert "99 of 151 hits" in seen["note"]


def test_one_family_opens_at_once_with_its_evidence_and_the_nearest_members_alignment(tmp_path):
    plain = made_up_hit("target", 1, 20, 1e-9)
    evidence = {"evidence": "profile", "profile_evalue": 1e-9, "network_evalue": None, "protein": "A" * 20}
    hit = FamilyHit(
        **vars(plain), **evidence, is_best=True, member=replace(plain, query="member", query_alignment="AS" * 10)
    )
    seen = in_browser(
        page_of("family", [Query("globins", "", "S" * 20, "12 members.")], [[hit]], tmp_path),
        """
        seen.cells = texts(".opened tr[tabindex] td").slice(2, 6);
        all(".opened tr[tabindex]")[0].click();
        seen.alignment = all("pre")[0].textContent.split("\\n").map((line) => line.trim().split(/ +/));
        """,
    )
    assert seen["cells"] == ["1.0e-9", "1.0e-9", "–", "50%"]
    assert seen["alignment"] == [["member", "1", "AS" * 10, "20"], ["A+" * 10], ["target", "1", "A" * 20, "20"]]
