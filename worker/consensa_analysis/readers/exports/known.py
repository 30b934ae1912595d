"""The exports that are known by their headings. The first that fits a table is taken.

Every text but a name or reason is a regular expression for a whole cell, in any letter case. A `.` stands wherever
the program writes a space or sign, since R turns those into dots.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from consensa.datasets import Orientation, Role


class Drop(NamedTuple):
    """The rows to leave out: those with such a cell in such a column."""

    column: str
    cell: str | None
    """None for any cell that differs from the first row's."""
    reason: str


@dataclass(frozen=True)
class Export:
    name: str
    headings: tuple[str, ...] = ()
    """Each is in the header."""
    above: str = ".*"
    below: str = ".*"
    """The first cells of the rows above and below the header."""
    items: Orientation | None = "columns"
    roles: dict[Role, tuple[str, ...]] = field(default_factory=dict)
    """For `id` and the parts of a long table: the headings, by preference."""
    blocks: tuple[str, ...] = ()
    """Sets of columns with one for each sample, by preference. One set holds the values, and no other column does."""
    details: str = "(?!)"
    """Columns that describe the rows."""
    tallies_after: str = "(?!)"
    """A column of counts that is followed by their share in each group of samples, under the groups' names."""
    header_rows: str = "(?!)"
    """First cells of the rows that continue the header. A `name` group makes an annotation of the samples."""
    types: dict[str, Role] = field(default_factory=dict)
    """What the cells of the header row that has the group `types` mean for their columns."""
    drops: tuple[Drop, ...] = ()
    zeros_missing: str = "(?!)"
    """Columns of values in which 0 stands for "not measured"."""
    options: dict[str, Any] = field(default_factory=dict)
    """Defaults for the upload's options."""


_INTENSITIES = ".*(intensity|ibaq).*"
_MAXQUANT_DROPS = (
    Drop("(C: )?(Reverse|Decoy)", r"\+", "decoys"),
    Drop("(C: )?(Potential.)?contaminant", r"\+", "contaminants"),
    Drop("(C: )?Only.identified.by.site", r"\+", "identified only by a modified site"),
    Drop("(T: )?(Majority.)?Protein.IDs", "REV__.*", "decoys"),
    Drop("(T: )?Majority.protein.IDs", "CON__.*", "contaminants"),
    Drop("(T: )?Protein.IDs", "CON__.*", "contaminants"),
)
_MAXQUANT = Export(
    "MaxQuant",
    ("LFQ.intensity..+",),
    roles={"id": ("Protein.IDs", "Majority.protein.IDs", "Sequence", "id")},
    blocks=(
        "LFQ.intensity..+",
        r"Reporter.intensity.corrected.\d+\D.*(?<!___\d)",
        r"Reporter.intensity.corrected.\d+",
        r"Ratio.[HM].[LM].normalized..+(?<!___\d)",
        r"Intensity[ .](?![LMH]$).+(?<!___\d)",
        "iBAQ.(?!peptides$).+",
    ),
    drops=_MAXQUANT_DROPS,
    zeros_missing=_INTENSITIES,
)
_SHARED = "(?!Combined|Summarized|.*(Unique|Total|Razor).(Intensity|Spectral))"
_FRAGPIPE_IDS = "Protein(.ID|.Group)?|Index"
_FRAGPIPE_DROPS = (
    Drop(_FRAGPIPE_IDS, "rev_.*", "decoys"),
    Drop(_FRAGPIPE_IDS, "(contam_|Cont_|cRAP-).*", "contaminants"),
)
_PERSEUS = Export(
    "Perseus",
    below=r"#!\{.*",
    header_rows=r"#!\{((?P<types>Type)|[CN]:(?P<name>[^}]*)|[^}]*)\}(?P<cell>.*)",
    types={"E": "feature", "T": "id", ".*": "annotation"},
    drops=_MAXQUANT_DROPS,
    zeros_missing=_INTENSITIES,
)
_QIIME = Export(
    "QIIME 2 metadata",
    below="#q2:.*",
    items=None,
    roles={"id": (".*",)},
    header_rows="#q2:((?P<types>types)|.*)",
    types={"categorical": "annotation", "numeric": "feature"},
    drops=(Drop("#?(sample|feature|OTU)?.?(id|name)", "#.*", "comments"),),
)
_OLINK_CONTROLS = r"CONTROL.SAMPLE.*|(NEG(ATIVE)?|PLATE|SAMPLE).?(CTRL|CONTROL).*"
_POSITIONS = "#?(chr|chrom|chromosome|seqnames?)(.name)?", "(chrom|tx|gene)?.?(start|pos)(.?position|ition|..bp.)?"

EXPORTS = (
    _PERSEUS,
    replace(_PERSEUS, headings=("T: .+", "[NC]: .+"), below=".*", roles={"id": ("T: .+",)}, details="[TNCM]: .+"),
    _MAXQUANT,
    replace(
        _MAXQUANT,
        headings=("(Majority.)?Protein.IDs|Leading.(razor.protein|proteins)", "(Reporter.)?Intensity..+|iBAQ..+"),
    ),
    Export(
        "FragPipe",
        ("Protein(.ID)?", ".+.MaxLFQ.Intensity|.+.Spectral.Count|Protein.Probability"),
        roles={"id": ("Index", "Modified.Sequence", "(Peptide.)?Sequence", "Protein", "Protein.ID")},
        blocks=(
            ".+.MaxLFQ.Intensity",
            f"{_SHARED}.+.Intensity",
            ".+.Razor.Intensity",
            f"{_SHARED}.+.Spectral.Count",
        ),
        drops=_FRAGPIPE_DROPS,
        zeros_missing=_INTENSITIES,
    ),
    Export(
        "FragPipe TMT-Integrator",
        ("Index", "ReferenceIntensity|NumberPSM"),
        roles={"id": ("Index",)},
        details="NumberPSM|MaxPepProb|ReferenceIntensity|RefD?Int_.*|Start|End|Spectrum.Number|Proteins?.*|Gene",
        drops=_FRAGPIPE_DROPS,
    ),
    Export(
        "DIA-NN report",
        ("Run", r"Protein\.Group", r"PG\.MaxLFQ"),
        items="rows",
        roles={"sample": ("Run",), "analyte": (r"Protein\.Group",), "value": (r"PG\.MaxLFQ",)},
        drops=_FRAGPIPE_DROPS,
        zeros_missing=".*",
        options={"replicates": "first"},  # Each precursor's row repeats its protein's value.
    ),
    Export(
        "DIA-NN",
        (r"Protein\.Group|N\.(Proteotypic\.)?Sequences", r"Genes|Protein\.(Names|Ids)"),
        roles={"id": (r"Precursor\.Id", r"Protein\.Group", "Genes")},
        details=r"(Protein|Precursor|N|First\.Protein)\..+|Genes|Proteotypic|(Stripped|Modified)\.Sequence",
        drops=_FRAGPIPE_DROPS,
        zeros_missing=".*",
    ),
    Export(
        "featureCounts",
        ("Geneid", "Chr", "Start", "End", "Length"),
        roles={"id": ("Geneid",)},
        details="Chr|Start|End|Strand|Length",
    ),
    Export(
        "DESeq2",
        ("baseMean", "log2FoldChange"),
        details=r"(.*[_. ])?(baseMean|log2FoldChange|lfcSE|stat|[ps]value|padj)([_. ].*)?|baseMean[AB]|foldChange",
    ),
    Export(
        "limma or edgeR",
        ("logFC", "AveExpr|logCPM"),
        details=r"logFC.*|AveExpr|logCPM|[tBF]|LR|(adj.)?P.?Val(ue)?|FDR|CI\.[LR]",
    ),
    Export(
        "xcms",
        ("mz(med)?", "rt(med)?", "mzmin|rtmin|npeaks"),
        details="(mz|rt)(med|min|max)?|npeaks|ms_level|peakidx|isotopes|adduct|pcgroup|fold|log2fold|tstat|[pq]value"
        r"|anova|metlin|maxint|updown|featureidx|(mean|sd)\d",
        tallies_after="npeaks",
    ),
    Export(
        "NanoString",
        ("Code.?Class|Class.Name", "(Probe.|Gene.)?Name"),
        roles={"id": ("Probe.Name", "(Gene.)?Name")},
        details=r"Code.?Class|(Class|Species|Gene|CodeSet).Name|Accession.*|Annotation|NS.Probe.ID|Analyte.Type|.+.Flag"
        r"|(Avg|Min|Max).Count|.*Samples.above.Threshold|(X?.|%.)?CV|St(an)?d.*Dev.*",
        drops=(
            Drop("Code.?Class|Class.Name", "(Positive|Negative|SpikeIn|Ligation|Binding|Purification).*", "controls"),
        ),
    ),
    Export("MetaboAnalyst", ("#NAME",), roles={"id": (".*",)}, header_rows="#(?P<name>CLASS.*)"),
    Export(
        "MetaboAnalyst",
        ("samples?(.?(names?|ids?))?|name",),
        below="label|class|group",
        roles={"id": (".*",)},
        header_rows="(?P<name>label|class|group)",
    ),
    Export(
        "cBioPortal clinical",
        ("(?-i:(PATIENT|SAMPLE)_ID)",),
        "#.*",
        items=None,
        roles={"id": ("SAMPLE_ID", "PATIENT_ID")},
    ),
    Export(
        "cBioPortal matrix",
        ("Hugo_Symbol", "Entrez_Gene_Id"),
        roles={"id": ("Hugo_Symbol",)},
        details="Entrez_Gene_Id|Cytoband|Locus.ID",
    ),
    _QIIME,
    replace(_QIIME, headings=("(?-i:#Sample ?ID)|sample-id",), below=".*", roles={"id": ("#Sample ?ID|sample-id",)}),
    Export(
        "mothur",
        ("label", "Group", "num(Otu|ASV|Phylo).*"),
        items="rows",
        roles={"id": ("Group",)},
        details="label|num(Otu|ASV|Phylo).*",
        drops=(Drop("label", None, "the same samples at another cutoff"),),
    ),
    Export("PLINK", ("SNP", ".C.M", "COUNTED"), roles={"id": ("SNP",)}, details="CHR|.C.M|POS|COUNTED|ALT"),
    Export(
        "PLINK",
        ("(?-i:#?IID)",),
        items="rows",
        roles={"id": ("#?IID",)},
        details=r"#?FID|SID|PAT|MAT|SEX|PHENO(TYPE|\d+)|SOL",
        options={"missing_values": ["-9"]},
    ),
    Export(
        "Olink wide",
        ("Assay",),
        below="Uniprot.?ID|OlinkID",
        items="rows",
        roles={"id": ("Assay",)},
        header_rows="Uniprot.?ID|(?P<types>OlinkID)|Unit",
        types={r"OID\d+.*": "feature", ".*": "annotation"},
        drops=(Drop("Assay", _OLINK_CONTROLS, "control samples"),),
    ),
    Export(
        "Olink long",
        ("Sample.?ID", "OlinkID", "NPX|Quantified.?value"),
        items="rows",
        roles={"sample": ("Sample.?ID",), "analyte": ("Assay", "OlinkID"), "value": ("Quantified.?value", "NPX")},
        drops=(
            Drop("Sample.?Type", ".*(CONTROL|CALIBRATOR).*", "control samples"),
            Drop("Sample.?ID", _OLINK_CONTROLS, "control samples"),
            Drop("Assay.?Type", ".*ctrl", "control assays"),
        ),
    ),
    Export(
        "QuantStudio",
        ("Well(.Position)?", "Sample(.Name)?", "Target(.Name)?|Detector(.Name)?", "C(t|q|rt|\u0442)"),
        items="rows",
        roles={
            "sample": ("Sample(.Name)?",),
            "analyte": ("(Target|Detector)(.Name)?",),
            "value": ("C(t|q|rt|\u0442)",),
        },
        drops=(
            Drop("Omit", "true", "omitted wells"),
            Drop("Task|Content", "(NTC|NRT|STANDARD|Std|(Neg|Pos)(ative|itive)?.(Control|Ctrl)).*", "control wells"),
        ),
    ),
    Export(
        "genomic coordinates",
        _POSITIONS,
        items=None,
        details="|".join([*_POSITIONS, "(chrom|tx|gene)?.?(end|stop)(.?position|..bp.)?|strand|width|length"]),
    ),
)
