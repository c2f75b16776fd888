// An eslint rule. A form's fields, and a document's named elements, hide its members of the same name.
// So a value whose type admits either is read only through the observer's dom.js.

const SHADOWABLE = new Set(["EventTarget", "Node", "ParentNode", "ChildNode", "Element", "HTMLElement", "HTMLFormElement", "Document"]);

/** @param {import("typescript").Type} type @returns {boolean} */
function mayBeShadowed(type) {
  if (type.isUnion()) return type.types.some(mayBeShadowed);
  if (type.isIntersection()) return type.types.every(mayBeShadowed);
  return SHADOWABLE.has((type.getConstraint() ?? type).getSymbol()?.name ?? "");
}

/** @type {import("eslint").Rule.RuleModule} */
export default {
  meta: { type: "problem", messages: { shadowable: "A page can shadow this member. Use an accessor from dom.js." } },
  create(context) {
    const { getTypeAtLocation } = context.sourceCode.parserServices;
    const check = (node, object) => {
      if (mayBeShadowed(getTypeAtLocation(object))) context.report({ node, messageId: "shadowable" });
    };
    return { MemberExpression: (node) => check(node, node.object), ObjectPattern: (node) => check(node, node) };
  },
};
