<tool id="data_manager_m2t_model" name="Mutation2Text model" tool_type="manage_data" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>installer</description>
    <macros>
        <import>macros.xml</import>
        <import>entry_macros.xml</import>
        <xml name="server_path">
            <expand macro="verbatim"/>
            <validator type="regex" message="Give a path that begins with '/' and holds no tab or apostrophe">(/[^\t\r\n']*)?\Z</validator>
        </xml>
    </macros>
    <expand macro="requirements"/>
    <expand macro="version_command"/>
    <command detect_errors="exit_code"><![CDATA[
        m2t download --model '$origin.model' -o model &&
        mv -T model '$out_file.extra_files_path' &&
        cp '$entry' '$out_file'
    ]]></command>
    <configfiles>
        <configfile name="entry"><![CDATA[#set $table = 'm2t_models'
#set $columns = {'cache': str($cache) if $cache else ''}
@ENTRY@]]></configfile>
    </configfiles>
    <inputs>
        <expand macro="entry_names" table="m2t_models"/>
        <conditional name="origin">
            <param name="source" type="select" label="Source">
                <option value="shipped" selected="true">A model that comes with Mutation2Text</option>
                <option value="folder">A model folder on the server</option>
            </param>
            <when value="shipped">
                <param argument="--model" type="select" label="Model">
                    <option value="base" selected="true">base (ESM-2 650M)</option>
                    <option value="small">small (ESM-2 35M): faster, and less accurate</option>
                    <option value="quick">quick (no encoder): an exome in seconds, with no generated text</option>
                </param>
            </when>
            <when value="folder">
                <param argument="--model" type="text" optional="false" label="Folder" help="Made by 'm2t train' or 'm2t download'. It is copied">
                    <expand macro="server_path"/>
                    <validator type="empty_field"/>
                </param>
            </when>
        </conditional>
        <param argument="--cache" type="text" optional="true" label="Precomputed cache" help="A folder that 'm2t precompute' has filled with this model. To serve thorough jobs too, fill it again with --thorough. It stays where it is, and jobs only read it">
            <expand macro="server_path"/>
        </param>
    </inputs>
    <expand macro="entry_output"/>
    <tests>
        <test expect_num_outputs="1">
            <param name="entry_id" value="small_copy"/>
            <param name="entry_name" value="small, copied"/>
            <conditional name="origin">
                <param name="source" value="shipped"/>
                <param name="model" value="small"/>
            </conditional>
            <output name="out_file">
                <assert_contents>
                    <has_text text="m2t_models"/>
                    <has_json_property_with_text property="value" text="small_copy"/>
                    <has_text text="&quot;cache&quot;: &quot;&quot;"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="entry_id" value="missing"/>
            <param name="entry_name" value="Missing"/>
            <conditional name="origin">
                <param name="source" value="folder"/>
                <param name="model" value="/no/such model"/>
            </conditional>
            <assert_stderr>
                <has_text text="/no/such model is not a model folder"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
Copies a model, with its pretrained backbones, into Galaxy's data folder and adds it to the table ``m2t_models``. Jobs then
need no network. This job does, unless the backbones are baked into the image: they come from huggingface.co.
    ]]></help>
    <expand macro="citations"/>
</tool>
