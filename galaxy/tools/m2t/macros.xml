<macros>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">26.1</token>

    <xml name="requirements">
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">m2t-tool</requirement>
            <yield/>
        </requirements>
    </xml>
    <xml name="version_command">
        <version_command><![CDATA[m2t --version | cut -d ' ' -f 2]]></version_command>
    </xml>
    <xml name="edam">
        <edam_topics>
            <edam_topic>topic_0199</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>operation_0331</edam_operation>
        </edam_operations>
    </xml>

    <!-- Galaxy's own sanitiser would turn c.524G>A into c.524G__gt__A. Such text goes through quote() or into a file. -->
    <xml name="verbatim">
        <sanitizer sanitize="false"/>
    </xml>
    <!-- Reports and errors name their inputs, so each is linked under its name in the history. -->
    <token name="@HELPERS@"><![CDATA[
        #import re
        #from shlex import quote
        #def link_name($dataset)
            #return re.sub(r'[^A-Za-z0-9._-]|^[.-]', '_', str($dataset.element_identifier))[:200] or 'unnamed'
        #end def
    ]]></token>

    <xml name="reference_files">
        <param argument="--fasta" type="data" format="fasta,fasta.gz" label="Genome" help="The genome that the variants were called against"/>
        <param argument="--annotation" type="data" format="gff3,gff3.gz,gtf,gtf.gz,gff" label="Gene models" help="GFF3 or GTF from Ensembl, GENCODE, RefSeq or MANE"/>
        <section name="facts" title="Facts about the genes and proteins" help="Without gene constraint, ClinGen's or Gene2Phenotype's tables, or a table of facts, every stop gain and frameshift is uncertain">
            <param argument="--proteins" type="data" format="fasta,fasta.gz" optional="true" label="The publisher's proteins" help="Each translation is checked against them"/>
            <param argument="--uniprot" type="data" format="txt" optional="true" label="UniProt's flat file" help="Function, domains, sites and diseases"/>
            <param argument="--constraint" type="data" format="txt" optional="true" label="gnomAD's gene constraint table"/>
            <param argument="--clingen" type="data" format="txt" optional="true" multiple="true" label="ClinGen's gene validity and dosage tables"/>
            <param argument="--g2p" type="data" format="txt" optional="true" multiple="true" label="Gene2Phenotype's panels" help="How each gene causes disease"/>
            <param argument="--hgnc" type="data" format="txt" optional="true" label="HGNC's complete set" help="Genes' IDs, previous symbols and aliases"/>
            <param argument="--context" type="data" format="txt" optional="true" label="A table of facts" help="With the columns gene, type, value and source"/>
            <param argument="--clinvar" type="data" format="vcf,vcf_bgzip" optional="true" label="ClinVar's VCF" help="A known pathogenic variant is always listed and never called benign"/>
            <param argument="--frequencies" type="data" format="vcf,vcf_bgzip" optional="true" multiple="true" label="Sites VCFs with allele frequencies" help="Such as gnomAD's"/>
            <param argument="--orthologues" type="data" format="fasta,fasta.gz" optional="true" label="UCSC's multiz alignments of exons (exonAA)" help="Mammals' orthologues make the score more accurate"/>
            <param argument="--structures" type="data" format="tar" optional="true" label="AlphaFold DB's tar of models" help="Structures make the score more accurate"/>
        </section>
    </xml>
    <token name="@BUILD_REFERENCE@"><![CDATA[
        #set $facts = $reference.facts
        #set $given = [('fasta', $reference.fasta), ('annotation', $reference.annotation), ('proteins', $facts.proteins), ('uniprot', $facts.uniprot), ('constraint', $facts.constraint), ('hgnc', $facts.hgnc), ('context', $facts.context), ('orthologues', $facts.orthologues), ('structures', $facts.structures), ('clinvar', $facts.clinvar)]
        #set $sources = [pair for pair in $given + [('clingen', table) for table in $facts.clingen] + [('g2p', table) for table in $facts.g2p] + [('frequencies', table) for table in $facts.frequencies] if pair[1]]
        #for $index, ($option, $dataset) in enumerate($sources)
            mkdir source$index && ln -s '$dataset' 'source$index/$link_name($dataset)' &&
        #end for
        m2t reference
            #for $index, ($option, $dataset) in enumerate($sources)
                --$option 'source$index/$link_name($dataset)'
            #end for
            -o reference &&
    ]]></token>

    <xml name="reference_and_model">
        <conditional name="reference">
            <param name="source" type="select" label="Reference">
                <option value="installed" selected="true">Installed on this server</option>
                <option value="history">Build it from files in the history</option>
            </param>
            <when value="installed">
                <param name="entry" type="select" label="Installed reference" help="It must be of the genome build that the variants were called against">
                    <options from_data_table="m2t_references">
                        <filter type="sort_by" column="1"/>
                    </options>
                    <validator type="no_options" message="No reference is installed. Ask your administrator, or build one from the history"/>
                </param>
            </when>
            <when value="history">
                <expand macro="reference_files"/>
            </when>
        </conditional>
        <param argument="--model" type="select" label="Model">
            <options from_data_table="m2t_models">
                <filter type="sort_by" column="1"/>
            </options>
            <validator type="no_options" message="No model is installed. Ask your administrator"/>
        </param>
        <param argument="--thorough" type="boolean" truevalue="--thorough" falsevalue="" label="Run the protein language model on every change" help="Much slower. By default, a faster model alone scores the changes that are common or surely benign, and less of the protein is read"/>
    </xml>
    <xml name="transcripts">
        <param argument="--transcripts" type="data" format="txt" optional="true" label="Your lab's transcripts" help="Ensembl or RefSeq IDs, which replace the default transcript of their genes"/>
    </xml>
    <token name="@PREPARE_REFERENCE@"><![CDATA[
        #if $reference.source == 'installed'
            ln -s '$reference.entry.fields.path' reference &&
        #else
            @BUILD_REFERENCE@
        #end if
    ]]></token>
    <!-- All jobs run as one system user, so a cache that they wrote would mix different users' patients. -->
    <token name="@REFERENCE_AND_MODEL@"><![CDATA[
        -r reference
        --model '$model.fields.path'
        $thorough
        #if $model.fields.cache
            --cache '$model.fields.cache' --cache-read-only
        #else
            --no-cache
        #end if
        --threads "\${GALAXY_SLOTS:-1}"
    ]]></token>

    <xml name="test_installed">
        <conditional name="reference">
            <param name="source" value="installed"/>
            <param name="entry" value="chrM"/>
        </conditional>
        <param name="model" value="small"/>
    </xml>
    <xml name="test_history">
        <conditional name="reference">
            <param name="source" value="history"/>
            <param name="fasta" value="chrM.fasta.gz" ftype="fasta.gz"/>
            <param name="annotation" value="chrM.gff3" ftype="gff3"/>
            <section name="facts">
                <param name="context" value="context.tsv" ftype="tabular"/>
            </section>
        </conditional>
    </xml>

    <token name="@HELP_SCORES@"><![CDATA[
**Reading the results**

- The **score** is the probability that a change is pathogenic, if pathogenic and benign were equally likely beforehand.
  For a stop gain or a frameshift it is only a rank, which rises with what is lost.
  It sees the protein, its relatives and its structure: not splicing, frequency or inheritance.
- The **class** is ``likely_pathogenic``, ``uncertain`` or ``likely_benign``. It is computational evidence, not a
  classification of the variant.
- A change without a score has a **status** that says why. It is not known to be harmless.
- **Evidence** is computed, or quoted with its source. A **predicted mechanism** is written by a small language model,
  is marked so, and is often wrong.

**For research use only.**
    ]]></token>
    <xml name="citations">
        <citations>
            <citation type="bibtex">@misc{mutation2text,
                title = {Mutation2Text: A Unified Protein and Text Language Model for Explaining Mutation Effects},
                author = {Anonymous},
                url = {https://openreview.net/forum?id=xKiBpbOrKN}
            }</citation>
            <citation type="doi">10.1126/science.ade2574</citation>
        </citations>
    </xml>
</macros>
