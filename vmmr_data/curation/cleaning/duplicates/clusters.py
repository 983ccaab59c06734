"""Gathers copies round the best one, and tells stock photos from reposts."""

from collections import defaultdict
from collections.abc import Iterator

from vmmr_data.core.catalog import Catalog
from vmmr_data.core.database import AMONG, among
from vmmr_data.core.decisions import GOOD_QUALITY, Decision, decide
from vmmr_data.core.executor import batched
from vmmr_data.core.groups import connected_groups
from vmmr_data.curation.cleaning.duplicates.best_copy import Copy, best_copy
from vmmr_data.curation.cleaning.duplicates.comparing import Comparer, ordered
from vmmr_data.curation.cleaning.options import CleanOptions
from vmmr_data.curation.cleaning.quality import Measures, judge_quality

_FIELDS = ("duplicate_of", "resembles", "stock_photo")
_STOCK_VEHICLES = 3
_STOCK_LISTINGS = 5
_DECISIONS = """FROM decisions WHERE (
    scope = 'photo' AND subject = p.id OR scope = 'listing' AND subject = listing)"""
_REJECTIONS = f"{_DECISIONS} AND field = 'status' AND value = 'rejected'"


Cluster = list[tuple[Copy, float]]  # with each copy's match score; the best copy comes first


def record_duplicates(
    catalog: Catalog, comparer: Comparer, options: CleanOptions, gone: set[str]
) -> None:
    """Bring the catalog's decisions on duplicates into line with the matches that are known."""
    decisions = []
    clusters: list[Cluster] = []
    for family in _families(catalog, comparer, options):
        family = [copy._replace(rejected_by="loss") if copy.id in gone else copy for copy in family]
        first, *others = found = list(_split(family, comparer, options.min_match))
        clusters += found
        # Too unlike to be called copies, too alike to be allowed into different splits.
        decisions += [_decision(other[0][0], "resembles", first[0][0].id, None) for other in others]
    shared = {copy.id for c in clusters if len(_listings(c)) > 1 for copy, _ in c}
    for cluster in clusters:
        best = cluster[0][0]
        decisions += [_decision(copy, "duplicate_of", best.id, s) for copy, s in cluster[1:]]
        if _is_stock(catalog, cluster, shared):
            listings = len(_listings(cluster))
            decisions += [_decision(copy, "stock_photo", 1, listings) for copy, _ in cluster]
    _replace_decisions(catalog, decisions)


def _families(catalog: Catalog, comparer: Comparer, options: CleanOptions) -> list[list[Copy]]:
    """Photos that are connected by equal bytes, matches or a person, however long the chain."""
    repeated = catalog.column("SELECT sha256 FROM photos GROUP BY 1 HAVING COUNT(*) > 1")
    grouped = catalog.execute(
        """SELECT sha256, MIN(sha256) OVER (PARTITION BY value) FROM decisions
           JOIN photos ON id = subject WHERE author = 'person' AND field = 'picture'"""
    )
    links = [
        *comparer.cache.matching_pairs(options.min_match),
        *zip(repeated, repeated, strict=True),
        *grouped,
    ]
    family_of = connected_groups(links)
    measures, overlays = comparer.cache.measures(family_of), comparer.cache.overlays(family_of)
    families = defaultdict(list)
    for photo in catalog.execute(
        f"""SELECT p.id, sha256, p.source, size, listing, make, model, as_is, p.added_at,
            (SELECT author {_REJECTIONS}),
            (SELECT made_at {_REJECTIONS} AND author = 'person'),
            EXISTS (SELECT 1 {_DECISIONS} AND field = 'view' AND author = 'person'), (
                SELECT value FROM decisions
                WHERE scope = 'photo' AND subject = p.id AND field = 'picture'
            ) FROM photos p
            JOIN listings l ON l.id = listing JOIN sources ON address = l.source
            WHERE sha256 {AMONG} ORDER BY sha256, length(p.source), p.source, p.id""",
        [among(family_of)],
    ):
        sha256 = photo["sha256"]
        if isinstance(measured := measures.get(sha256), Measures):
            good = judge_quality(measured, options)[0] == GOOD_QUALITY
            traits = good, measured.width * measured.height, overlays[sha256]
            families[family_of[sha256]].append(Copy._make((*photo, *traits)))
    return list(families.values())


def _split(family: list[Copy], comparer: Comparer, min_match: float) -> Iterator[Cluster]:
    """Every member matches its best copy itself, so clusters cannot chain. A person overrules."""
    while family:
        best = best_copy(family, comparer)
        pairs = {copy: ordered(copy.sha256, best.sha256) for copy in family if copy != best}
        matches = comparer.matches(pairs.values())
        scored = [(copy, matches[pair].score) for copy, pair in pairs.items()]
        same = {
            copy: copy.picture == best.picture if copy.picture and best.picture else s >= min_match
            for copy, s in scored
        }
        yield [(best, 1.0), *((copy, score) for copy, score in scored if same[copy])]
        family = [copy for copy in pairs if not same[copy]]


def _listings(cluster: Cluster) -> set[str]:
    return {copy.listing for copy, _ in cluster}


def _is_stock(catalog: Catalog, cluster: Cluster, shared: set[str]) -> bool:
    """One picture on several different vehicles, or on many cars that have their own photos too."""
    if len({(copy.make, copy.model) for copy, _ in cluster if copy.make}) >= _STOCK_VEHICLES:
        return True
    if len(listings := _listings(cluster)) < _STOCK_LISTINGS:
        return False
    photos = catalog.execute(
        f"SELECT id, listing FROM photos WHERE listing {AMONG}", [among(listings)]
    )
    return len({listing for id_, listing in photos if id_ not in shared}) >= _STOCK_LISTINGS


def _decision(copy: Copy, field: str, value: str | int, score: float | None) -> Decision:
    reason = "recurs over listings" if field == "stock_photo" else "aligned thumbnails"
    return Decision("photo", copy.id, field, "model", value, reason, score)


def _replace_decisions(catalog: Catalog, decisions: list[Decision]) -> None:
    stored = catalog.execute(
        f"""SELECT scope, subject, field, author, value, reason, score FROM decisions
            WHERE field IN {_FIELDS}"""
    )
    old = {(row["subject"], row["field"]): Decision(*row) for row in stored}
    changes = [new for new in decisions if old.pop((new.subject, new.field), None) != new]
    changes += [withdrawn._replace(value=None) for withdrawn in old.values()]
    for batch in batched(changes, 2000):
        decide(catalog, batch)
