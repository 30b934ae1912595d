"""The exports that are known by their headings. The first that fits a table is taken.

Every text but a name or reason is a regular expression for a whole cell, in any letter case. A `.` stands wherever
the program writes a space or sign, since R turns those into dots.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from consensa.datasets import Orientation, Role

Drop = tuple[str, str | None, str]
"""Rows to leave out: a heading, a cell under it (None for any that an earlier row has too), and the reason."""


@dataclass(frozen=True)
class Export:
    name: str
    headings: tuple[str, ...] = ()
    """Each is in the header."""
    above: str = ".*"
    below: str = ".*"
    """The first cells of the rows above and below the header."""
    items: Orientation | None = "columns"
    id: tuple[str, ...] = ()
    long: dict[Role, tuple[str, ...]] = field(default_factory=dict)
    """The headings of the ids, and of the parts of a long table, by preference."""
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
_NO_SITE = r"(?<!___\d)"
_PLAIN = r"(?!((Combined|Summarized|Unique|Total|Razor).|.*(?P<gap>.)(Unique|Total|Razor)(?P=gap))(Intensity|Spectral))"
_CT, _PROBE_CLASS = "C(t|q|rt|\u0442)", "Code.?Class|Class.Name"
_CHROMOSOME, _START = (
    r"\W{0,2}(gene.)?(chr|chrom|chromosome|seqnames?|contig)(.scaffold)?(.name)?'?",
    "(chrom|tx|gene|transcript|peak)?.?(start|pos)(.?position|ition|..bp.)?'?",
)
_END = "(chrom|tx|gene|transcript|peak)?.?(end|stop)(.?position|..bp.)?'?"
_OLINK_CONTROLS = r"CONTROL.SAMPLE.*|(NEG(ATIVE)?|PLATE|SAMPLE).?(CTRL|CONTROL).*"

# fmt: off
_MAXQUANT_DROPS = (
    ("(C: )?(Reverse|Decoy)", r"\+", "decoys"), ("(T: )?(Majority.)?Protein.IDs", "REV__.*", "decoys"),
    ("(C: )?(Potential.)?contaminant", r"\+", "contaminants"), ("(T: )?Protein.IDs", "CON__.*", "contaminants"),
    ("(C: )?Only.identified.by.site", r"\+", "identified only by a modified site"))
_FASTA_DROPS = (("Protein(.ID|.Group)?|Index", "rev_.*", "decoys"),
                ("Protein(.ID|.Group)?|Index", "(contam_|Cont_|cRAP-).*", "contaminants"))
_PERSEUS = Export(
    "Perseus", below=r"#!\{.*", header_rows=r"#!\{((?P<types>Type)|[CN]:(?P<name>[^}]*)|[^}]*)\}(?P<cell>.*)",
    types={"E": "feature", "T": "id", ".*": "annotation"}, drops=_MAXQUANT_DROPS, zeros_missing=_INTENSITIES)
_MAXQUANT = Export(
    "MaxQuant", ("LFQ.intensity..+",), id=("Protein.IDs", "Majority.protein.IDs", "Sequence", "id"),
    blocks=("LFQ.intensity..+", rf"Reporter.intensity.corrected.\d+\D.*{_NO_SITE}", r"Reporter.intensity.corrected.\d+",
            f"Ratio.[HM].[LM].normalized..+{_NO_SITE}", f"Intensity[ ._].+{_NO_SITE}", "iBAQ.(?!peptides$).+"),
    details="iBAQ.peptides", drops=_MAXQUANT_DROPS, zeros_missing=_INTENSITIES)
_MAXQUANT_WITHOUT_LFQ = replace(
    _MAXQUANT, headings=("(Majority.)?Protein.IDs|Leading.(razor.)?proteins?", "(Intensity|iBAQ|Reporter)..+"))
_MAXQUANT_LABELLED = replace(  # Beside `Intensity L liver`, `Intensity L` is the light label's total, and no sample.
    _MAXQUANT, headings=(*_MAXQUANT_WITHOUT_LFQ.headings, r"(Intensity|iBAQ)(.)L\2.+", r"(Intensity|iBAQ)(.)[MH]\2.+"),
    blocks=tuple(f"(?!(Intensity|iBAQ).[LMH]$){block}" for block in _MAXQUANT.blocks))
_QIIME = Export(
    "QIIME 2 metadata", below="#q2:.*", items=None, id=(".*",), header_rows="#q2:((?P<types>types)|.*)",
    types={"categorical": "annotation", "numeric": "feature"},
    drops=(("#?(sample|feature|OTU)?.?(id|name)", "#.*", "comments"),))

EXPORTS = (
    _PERSEUS,
    replace(_PERSEUS, headings=("T: .+", "[NC]: .+"), below=".*", id=("T: .+",), details="[TNCM]: .+"),
    _MAXQUANT,
    _MAXQUANT_LABELLED,
    _MAXQUANT_WITHOUT_LFQ,
    Export("FragPipe", ("Protein(.ID)?", ".+.MaxLFQ.Intensity|.+.Spectral.Count|Protein.Probability"),
           id=("Index", "Modified.Sequence", "(Peptide.)?Sequence", "Protein", "Protein.ID"),
           blocks=(".+.MaxLFQ.Intensity", f"{_PLAIN}.+.Intensity", ".+.Razor.Intensity", f"{_PLAIN}.+.Spectral.Count"),
           drops=_FASTA_DROPS, zeros_missing=_INTENSITIES),
    Export("FragPipe", (".+.MaxLFQ.Intensity",), blocks=(".+.MaxLFQ.Intensity",), zeros_missing=_INTENSITIES),
    Export("FragPipe TMT-Integrator", ("Index", "ReferenceIntensity|NumberPSM"), id=("Index",), drops=_FASTA_DROPS,
           details="NumberPSM|MaxPepProb|ReferenceIntensity|RefD?Int_.*|Start|End|Spectrum.Number|Proteins?.*|Gene"),
    Export("DIA-NN report", ("Run", r"Protein\.Group", r"PG\.MaxLFQ"), items="rows", drops=_FASTA_DROPS,
           long={"sample": ("Run",), "analyte": (r"Protein\.Group",), "value": (r"PG\.MaxLFQ",)}, zeros_missing=".*",
           options={"replicates": "first"}),  # Each precursor's row repeats its protein's value.
    Export("DIA-NN", (r"Protein\.Group|N\.(Proteotypic\.)?Sequences", r"Genes|Protein\.(Names|Ids)"),
           id=(r"Precursor\.Id", r"Protein\.Group", "Genes"), drops=_FASTA_DROPS, zeros_missing=".*",
           details=r"(Protein|Precursor|First\.Protein)\.\D+|Genes|Proteotypic|(N|Stripped|Modified)\..*Sequences?"),
    Export("featureCounts", ("Geneid", "Chr", "Start", "End"), id=("Geneid",), details="Chr|Start|End|Strand|Length"),
    Export("DESeq2", ("baseMean", "log2FoldChange"),
           details=r"(.*[_. ])?(baseMean|log2FoldChange|lfcSE|[ps]value|padj)([_. ].*)?|baseMean[AB]|foldChange"
                   r"|stat(\.[xy])?|.*vs.*[_. ]stat|stat[_. ].*vs.*"),
    Export("limma or edgeR", ("logFC", "AveExpr|logCPM"),
           details=r"logFC.*|AveExpr|logCPM|(?-i:[tBF]|LR)|(adj.)?P.?Val(ue)?|FDR|CI\.[LR]"),
    Export("xcms", ("mz(med)?", "rt(med)?", "mzmin|rtmin|npeaks"), tallies_after="npeaks",
           details="(mz|rt)(med|min|max)?|npeaks|ms_level|peakidx|isotopes|adduct|pcgroup|fold|log2fold|tstat|[pq]value"
                   r"|anova|metlin|maxint|updown|featureidx|(?-i:mean|sd)\d"),
    Export("NanoString", (_PROBE_CLASS, "(Probe.|Gene.)?Name"), id=("Probe.Name", "(Gene.)?Name"),
           details="Code.?Class|(Class|Species|Gene|CodeSet).Name|Accession.*|Annotation|NS.Probe.ID|Analyte.Type"
                   r"|.+.Flag|(Avg|Min|Max).Count|.*Samples.above.Threshold|(X?\W+)?CV|St(an)?d.*Dev.*",
           drops=((_PROBE_CLASS, "(Positive|Negative|SpikeIn|Ligation|Binding|Purification).*", "controls"),)),
    Export("MetaboAnalyst", ("#NAME",), id=(".*",), header_rows="#(?P<name>CLASS.*)"),
    Export("MetaboAnalyst", ("samples?(.?(names?|ids?))?|name",), below="label|class|group", id=(".*",),
           header_rows="(?P<name>label|class|group)"),
    Export("cBioPortal clinical", ("(?-i:PATIENT_ID)",), above="#.*", items=None, id=("SAMPLE_ID", "PATIENT_ID")),
    Export("cBioPortal matrix", ("Hugo_Symbol", "Entrez_Gene_Id"), id=("Hugo_Symbol",), details="Entrez.*|Cytoband"),
    _QIIME,
    replace(_QIIME, headings=("(?-i:#Sample ?ID)|sample-id",), below=".*", id=("#Sample ?ID|sample-id",)),
    Export("mothur", ("label", "Group", "num.?(Otu|ASV|Phylo).*"), items="rows", id=("Group",),
           details="label|num.?(Otu|ASV|Phylo).*", drops=(("Group", None, "the same samples at another cutoff"),)),
    Export("PLINK", ("SNP", ".C.M", "COUNTED"), id=("SNP",), details="CHR|.C.M|POS|COUNTED|ALT"),
    Export("PLINK", ("(?-i:#?IID)",), items="rows", id=("#?IID",), details=r"#?FID|SID|PAT|MAT|SEX|PHENO(TYPE|\d+)|SOL",
           options={"missing_values": ["-9"]}),
    Export("Olink wide", ("Assay",), below="Uniprot.?ID|OlinkID", items="rows", id=("Assay",),
           header_rows="Uniprot.?ID|(?P<types>OlinkID)|(?P<units>Unit)",
           types={r"OID\d+.*": "feature", ".*": "annotation"},
           drops=(("Assay", _OLINK_CONTROLS, "control samples"),)),
    Export("Olink long", ("Sample.?ID", "OlinkID", "NPX|Quantified.?value"), items="rows",
           long={"sample": ("Sample.?ID",), "analyte": ("Assay", "OlinkID"), "value": ("Quantified.?value", "NPX")},
           drops=(("Sample.?Type", ".*(CONTROL|CALIBRATOR).*", "control samples"),
                  ("Sample.?ID", _OLINK_CONTROLS, "control samples"), ("Assay.?Type", ".*ctrl", "control assays"))),
    Export("QuantStudio", ("Well(.Position)?", "Sample(.Name)?", "(Target|Detector)(.Name)?", _CT), items="rows",
           long={"sample": ("Sample(.Name)?",), "analyte": ("(Target|Detector)(.Name)?",), "value": (_CT,)},
           drops=(("Omit", "true", "omitted wells"), ("Sample(.Name)?", "NTC", "control wells"),
                  ("Task|Content", "(NTC|NRT|STANDARD|Std|(Neg|Pos)(ative|itive)?.C(on)?tro?l).*", "control wells"))),
    Export("genomic coordinates", (_CHROMOSOME, _START), items=None,
           details=f"{_CHROMOSOME}|{_START}|{_END}|strand|width|length"),
    Export("featureCounts", ("(?-i:Geneid)", "Length"), items=None, id=("Geneid",), details="Length"),
)
# fmt: on
