"""The languages that are parsed, with our queries for each.

In `outline`, a capture named after a kind is a definition, `@name` is its name and `@owner` the type that it belongs to.
In `calls`, `@name` is what is called and `@on` what it is called on.
"""

from typing import NamedTuple


class Language(NamedTuple):
    family: str  # files of one family can refer to each other
    grammar: str  # MODULE.FUNCTION, less the prefix `tree_sitter_`
    outline: str
    calls: str


def _named(**nodes: str) -> str:
    """Patterns for definitions that have a `name` field, by kind."""
    return "".join(f"({node} name: (_) @name) @{kind}\n" for kind, names in nodes.items() for node in names.split())


_PYTHON = Language(
    "python",
    "python.language",
    _named(function="function_definition", type="class_definition")
    + """(module (expression_statement (assignment left: (identifier) @name) @value))
    (type_alias_statement left: (_) @name) @type
    [(import_statement) (import_from_statement)] @import""",
    "(call function: [(identifier) @name (attribute object: (_) @on attribute: (_) @name)])",
)
_FUNCTION = "[(arrow_function) (function_expression) (generator_function)]"
_SCRIPT = (
    _named(
        function="function_declaration generator_function_declaration method_definition function_expression",
        type="class_declaration class",
    )
    + f"""(variable_declarator name: (identifier) @name value: {_FUNCTION}) @function
    (pair key: (property_identifier) @name value: {_FUNCTION}) @function
    (assignment_expression left: (member_expression property: (_) @name) right: {_FUNCTION}) @function
    (program (_ (variable_declarator name: (identifier) @name) @value))
    (export_statement (_ (variable_declarator name: (identifier) @name) @value))
    (export_statement (export_clause (export_specifier name: (_) @name) @export) source: (_))
    (import_statement source: (_) @import)
    (export_statement source: (_) @import)
    (call_expression function: _ @_f arguments: (arguments . (string) @import) (#any-of? @_f "require" "import"))
    """
)
_SCRIPT_CALLS = """(call_expression function: [(identifier) @name (member_expression object: (_) @on property: (_) @name)])
    (new_expression constructor: (identifier) @name)"""
_JSX = "(jsx_opening_element name: (identifier) @name) (jsx_self_closing_element name: (identifier) @name)"
_TYPES = _named(
    type="interface_declaration type_alias_declaration enum_declaration abstract_class_declaration",
    module="internal_module",
    declaration="function_signature method_signature abstract_method_signature",
)
_TYPESCRIPT = Language(
    "script",
    "typescript.language_typescript",
    f"{_SCRIPT}{_TYPES}(public_field_definition name: (_) @name value: {_FUNCTION}) @function",
    _SCRIPT_CALLS,
)
_GO = Language(
    "go",
    "go.language",
    _named(function="function_declaration", type="type_spec type_alias", declaration="method_elem")
    + """(method_declaration receiver: (_ (parameter_declaration type: (_) @owner)) name: (_) @name) @function
    (source_file (const_declaration (const_spec name: (identifier) @name) @value))
    (source_file (var_declaration [(var_spec name: (identifier) @name) @value (_ (var_spec name: (identifier) @name) @value)]))
    (import_spec path: (_) @import)""",
    """(call_expression function: [(identifier) @name (selector_expression operand: (_) @on field: (_) @name)])
    (composite_literal type: (type_identifier) @name)""",
)
_RUST = Language(
    "rust",
    "rust.language",
    _named(
        function="function_item macro_definition",
        type="struct_item enum_item union_item trait_item",
        value="const_item static_item",
        declaration="function_signature_item",
    )
    + """(source_file (type_item name: (_) @name) @type)
    (impl_item type: (_) @name) @impl
    (mod_item name: (_) @name body: (_)) @module
    (mod_item !body) @import
    (use_declaration) @import""",
    """(call_expression function: [(identifier) @name (field_expression value: (_) @on field: (_) @name)
        (scoped_identifier path: (_) @on name: (_) @name) (generic_function function: (identifier) @name)])
    (macro_invocation macro: (identifier) @name) (struct_expression name: (type_identifier) @name)""",
)
_JAVA = Language(
    "java",
    "java.language",
    _named(
        function="method_declaration constructor_declaration",
        type="class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
    )
    + """(field_declaration (modifiers "static") declarator: (_ name: (_) @name)) @value
    (import_declaration) @import""",
    """(method_invocation object: (_)? @on name: (_) @name)
    (object_creation_expression type: [(type_identifier) @name (generic_type (type_identifier) @name)])""",
)
_DECLARATOR = "(function_declarator declarator: (_) @name)"
_C_OUTLINE = (
    _named(function="preproc_function_def", value="preproc_def")
    + f"""(function_definition declarator: [{_DECLARATOR} (_ {_DECLARATOR}) (_ (_ {_DECLARATOR}))]) @function
    (declaration declarator: [{_DECLARATOR} (_ {_DECLARATOR})]) @declaration
    (struct_specifier name: (_) @name body: (_)) @type (union_specifier name: (_) @name body: (_)) @type
    (enum_specifier name: (_) @name body: (_)) @type (type_definition declarator: (_) @name) @type
    (preproc_include path: (_) @import)
    """
)
_C_CALLS = "(call_expression function: [(identifier) @name (field_expression argument: (_) @on field: (_) @name)])"
_CPP = Language(
    "c",
    "cpp.language",
    _C_OUTLINE
    + _named(module="namespace_definition", type="alias_declaration")
    + f"(class_specifier name: (_) @name body: (_)) @type (field_declaration declarator: {_DECLARATOR}) @declaration",
    _C_CALLS
    + """(call_expression function: [(qualified_identifier scope: (_) @on name: (_) @name) (template_function name: (_) @name)])
    (new_expression type: (type_identifier) @name)""",
)
_CSHARP = Language(
    "csharp",
    "c_sharp.language",
    _named(
        function="method_declaration constructor_declaration local_function_statement",
        type="class_declaration interface_declaration struct_declaration enum_declaration record_declaration "
        "delegate_declaration",
        value="property_declaration",
    )
    + "(using_directive) @import",
    """(invocation_expression function: [(identifier) @name (member_access_expression expression: _ @on name: (_) @name)])
    (object_creation_expression type: (identifier) @name)""",
)
_RUBY = Language(
    "ruby",
    "ruby.language",
    _named(function="method singleton_method", type="class", module="module")
    + """(assignment left: (constant) @name) @value
    ((call method: (identifier) @_f) @import (#any-of? @_f "require" "require_relative"))""",
    "(call receiver: (_)? @on method: (_) @name) (body_statement (identifier) @name)",
)
BY_ENDING = {
    ending: language
    for endings, language in (
        ("py pyi", _PYTHON),
        ("js jsx mjs cjs", Language("script", "javascript.language", _SCRIPT, _SCRIPT_CALLS + _JSX)),
        ("ts mts cts", _TYPESCRIPT),
        ("tsx", _TYPESCRIPT._replace(grammar="typescript.language_tsx", calls=_SCRIPT_CALLS + _JSX)),
        ("go", _GO),
        ("rs", _RUST),
        ("java", _JAVA),
        ("c h", Language("c", "c.language", _C_OUTLINE, _C_CALLS)),
        ("cc cpp cxx hh hpp hxx", _CPP),
        ("cs", _CSHARP),
        ("rb rake gemspec", _RUBY),
    )
    for ending in endings.split()
}


def language_of(path: str, text: str = "") -> Language | None:
    ending = path.rpartition(".")[2].lower()
    if ending == "h" and any(f"\n{word}" in f"\n{text}" for word in ("class ", "namespace ", "template")):
        return _CPP
    return BY_ENDING.get(ending)


def family_of(path: str) -> str:
    if language := language_of(path):
        return language.family
    return path.rpartition(".")[2]
