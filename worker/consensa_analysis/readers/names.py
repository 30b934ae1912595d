"""What the name of a column says of it. Letter case never counts, but for a capital that starts a word."""

import re

_THING = "sample|specimen|subject|patient|participant|donor|animal|mouse|item|compound|molecule|isolate|strain"
_THING += "|cell.?line|case|record|row|lab"
_COUNTED = "gene|probe|probeset|protein|peptide|transcript|feature|cell|otu|asv"
"""Things whose `number` is more often a count of them than an id."""

SURE_ID = re.compile(
    rf"#?\s*(id|ids|identifier|id_ref|iid"
    rf"|(?:{_THING}|{_COUNTED})[\s_.-]*(id|ids|name|code)|(?:{_THING})[\s_.-]*(no\.?|nr\.?|number|#)|row\.?names|barcode)",
    re.IGNORECASE,
)
"""Names of the items' own ids."""

KEY = re.compile(
    rf"{SURE_ID.pattern}|.*[\s_.-](id|ids|identifier|accession|barcode)|(?-i:.*[a-z](ID|Id))|id[\s_.-].*"
    r"|(entrez|chembl|pubchem)id|mrn|accession|unnamed: ?0(\.\d+)?|__index_level_\d+__|\.\.\.1",
    re.IGNORECASE,
)
"""Names of identifiers of any sort, which are never measurements."""

ID = re.compile(
    rf"{KEY.pattern}|#?\s*(?:{_THING}|{_COUNTED}|name|index|key|.*symbol|no\.?|nr\.?|#|[cfps]id)s?", re.IGNORECASE
)
"""Names that mean an id over text or in the first column. Elsewhere, `protein` or `NO` may be a measurement."""

OWNER = re.compile(r"sample|specimen|subject|patient|participant|donor|animal|mouse|pid", re.IGNORECASE)
"""Names that mean an id over integers, in any column."""
AMOUNT = re.compile(r"protein|cells", re.IGNORECASE)
"""Names that mean an id over text alone."""
VARIABLE = re.compile(r"[a-cx-z]|(?!(V|X|Column)1$)[A-Za-z_ .]*\d+")
"""Names of coordinates, or of one in a series. Those that programs give to an unnamed first column are not."""

OUTCOME = re.compile(r"class|label|target|outcome", re.IGNORECASE)
LABEL = re.compile(
    r"(class|label|batch|plate|group|cluster|target|category|cohort|condition|treatment|subtype|type|replicate|rep"
    r"|run|lane|well|site|sex|gender|outcome|diagnosis|species|cultivar|genotype|lot|date|timestamp"
    r"|phenotype)"
    r"([\s_.-]*(label|name|no\.?|nr\.?|num|number|code|#))?"
    r"|.*[\s_.-](class|label|batch|plate|cluster|subtype|date)|date[\s_.-].*|.*[\s_.-]on|collected|received",
    re.IGNORECASE,
)
"""Names of columns that describe an item, even where they hold numbers."""

DESIGN = re.compile(
    r"(dose|dosage|time([\s_.-]*point)?|days?|hours?|weeks?|visit|passage|dilution|((injection|run)[\s_.-]*)?order)"
    r"([\s_.-]*[(\[].*|[\s_.-]\D{1,7})?",
    re.IGNORECASE,
)
"""Names of rows that describe the samples, whatever numbers they hold."""
COVARIATE = re.compile(r"(age|bmi|(body.?)?weight|rin|stage|grade|conc(entration)?|temp(erature)?)(\W.*|_.*)?", re.I)
"""The same among genes or peaks; among other variables they are measurements."""
FOOTER = re.compile(
    r"(((plate|max)[\s_.]?)?[lu]?lo[dq]|mdl|missing[\s_.]?(data[\s_.])?freq.*|normali[sz]ation|assay warning"
    r"|lowest quantifiable level|(detection|reporting)[\s_.]limits?|limits? of (detection|quanti.*))"
    r"(\s*[(\[].*)?",
    re.IGNORECASE,
)
"""Names of what an assay says of each feature, below or beside the samples."""
FAILURE = r"(?i)^(#|[-+]?inf(inity)?$|err(or)?\b|fail|invalid|overflow|ovrflw|saturated|filtered|n/f$|not found"
FAILURE += r"|no\s?(call|amp|data|peak|signal|result|value))"
"""What programs write in place of a measurement."""
QUANTITY = re.compile(
    r"intensity|abundances?|areas?|heights?|counts?|reads|tpm|[fr]pkm|cpm|lfq|ibaq|norm(ali[sz]ed)?|signal|ratio|score"
    r"|quantity|[pq]?val(ue)?|padj|fdr|fold|(log)?fc|peptides|psms?|coverage|probability|detection|length|len|mass|mw"
    r"|weight|gc|mean|avg|average|median|stdev|stderr|cv|total|sum|rank|charge|beta",
    re.IGNORECASE,
)
"""Words that say what a column measures, and not in which sample."""

FEATURE_ID = re.compile(
    r"#?(gene|probe|protein|peptide|transcript|feature|otu|asv|metabolite|ensembl|hugo|cpg|symbol|id_ref).*", re.I
)
FEATURE_NAME = re.compile(
    r".+_[as]t|ENS[A-Z]*[GTP]\d{6,}.*|(ILMN|[NX][MRP]|A_\d+)_P?\d+.*|cg\d{8}|(hsa|mmu)-.+|AT\dG\d{5}|FBgn\d+|sp\|.+"
    r"|Y[A-P][LR]\d{3}[CW].*|[OPQ]\d[A-Z\d]{3}\d(?<!\d{5})|(?i:gene|probe|otu|asv|prot(ein)?|g)[\s_.-]?\d+.*"
)
SYMBOL = re.compile(r"[A-Z][A-Z\d-]{2,9}|[A-Z][a-z]{1,5}\d[a-z\d]{0,3}")
SAMPLE_NAME = re.compile(
    r"(GSM|[SED]R[RSX])\d{4,}.*|TCGA\W.+|(sample|patient|subject|s)[\s_.-]?\d+|.+\.(cel|bam|raw|mzml)", re.I
)
"""The heading of genes' ids, such ids, genes' symbols, and the names of samples."""

CHROMOSOME = re.compile(r"#?(chr|chrom|chromosome|seqnames?)", re.IGNORECASE)
AXIS = re.compile(r"(row )?(m/?z|wavelength|wavenumber|ppm|raman[\s_.-]*shift)(\s*[(\[].*)?", re.IGNORECASE)
FEATURE_DETAIL = re.compile(
    rf"{CHROMOSOME.pattern}|{AXIS.pattern}|{FOOTER.pattern}|strand|(gene|transcript|effective)?[\s_.-]*length|entrez.*"
    r"|description|gweight|gorder|(row )?retention[\s_.-]*time",
    re.IGNORECASE,
)
"""Names of columns that stand beside the samples and describe the genes or peaks."""
POSITION = re.compile(r"start|end|stop|pos|position|rt", re.IGNORECASE)
"""The same beside a chromosome or an m/z; elsewhere they may be samples."""

SMILES = re.compile(r".*smiles.*|smi|structure", re.IGNORECASE)
FINGERPRINT = re.compile(r"fps?|bits|hex|.*(fingerprint|bit[ _]?string).*", re.IGNORECASE)
SEQUENCE = re.compile(r"((aa|protein|peptide)[\s_.-]*)?(sequence|seq)|peptide", re.IGNORECASE)
TOTAL = re.compile(r"|((grand\s*)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
TOTAL_PHRASE = re.compile(
    r"(.*[\s_.-])?(totals?|sums?)([\s_.-].*)?|(col|row)sums?|lib(rary)?[\s_.-]?size|all", re.IGNORECASE
)
"""Names that a total may have, and a measurement too, as `Total protein` is."""
ORDER_STATISTIC = re.compile(r"(median|min(imum)?|max(imum)?)[.:]?", re.IGNORECASE)
STATISTIC = re.compile(
    rf"{TOTAL.pattern}|{ORDER_STATISTIC.pattern}|(n|count|s\.?d\.?|sem?|std?\.?\s*(dev\.?)?|standard deviation"
    r"|%?\s*(cv|rsd)\s*%?):?",
    re.IGNORECASE,
)
"""Names of summary rows. They may be items too, unless their values or the rows above them tell otherwise."""
READ_COUNTERS = (
    *("__no_feature", "__ambiguous", "__too_low_aQual", "__not_aligned", "__alignment_not_unique"),
    *("N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"),
)
"""The rows in which HTSeq and STAR count the reads that belong to no gene."""

SAMPLE = re.compile(r"(sample|specimen)([\s_.-]*(id|name|no\.?|number|code))?", re.IGNORECASE)
ANALYTE = re.compile(
    r"(analyte|parameter|test|assay|determinand|component|metabolite|variable)([\s_.-]*(name|code))?", re.IGNORECASE
)
VALUE = re.compile(r"(result|value|concentration|conc\.?|measurement|amount)([\s_.-]*value)?", re.IGNORECASE)
UNIT = re.compile(r"((result|value)[\s_.-]*)?(units?|uom)", re.IGNORECASE)
QUALIFIER = re.compile(r"(.*[\s_.-])?(qualifiers?|qual|flags?|sign|operator|relation|modifier|prefix)", re.IGNORECASE)
LIMIT = re.compile(r"lod|loq|lloq|mdl|dl|rl|(detection|reporting)[\s_.-]*limit", re.IGNORECASE)


def stem(name: str) -> str:
    """What the names of a series share: `S1` and `S12` both give `S0`."""
    return re.sub(r"\d+", "0", name)
