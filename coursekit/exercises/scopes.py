"""The names that a statement binds and reads, alike in every version of Python."""

import ast
import symtable


def symbols_of(statement: ast.stmt) -> symtable.SymbolTable:
    """Return a statement's symbol table, in which each comprehension has a scope of its own.

    >>> table = symbols_of(ast.parse("a = [k for k in b], {j: [i for i in j] for j in c}").body[0])
    >>> sorted(table.get_identifiers())
    ['a', 'b', 'c']
    """
    source = ast.unparse(_AsGenerators().visit(ast.parse(ast.unparse(statement))))
    return symtable.symtable(source, "<cell>", "exec")


class _AsGenerators(ast.NodeTransformer):
    """From Python 3.12, a table lists the variables of any other comprehension as the cell's."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        if isinstance(node, ast.DictComp):
            return ast.GeneratorExp(ast.Tuple([node.key, node.value]), node.generators)
        if isinstance(node, ast.ListComp | ast.SetComp):
            return ast.GeneratorExp(node.elt, node.generators)
        return node
