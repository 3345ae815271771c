import { OperationNodeTransformer, type KyselyPlugin, type PrimitiveValueListNode, type ValueNode } from 'kysely';

const clean = (value: unknown) => (typeof value === 'string' ? value.replaceAll('\0', '') : value);

class Cleaner extends OperationNodeTransformer {
  protected override transformValue(node: ValueNode): ValueNode {
    return { ...node, value: clean(node.value) };
  }

  protected override transformPrimitiveValueList(node: PrimitiveValueListNode): PrimitiveValueListNode {
    return { ...node, values: node.values.map(clean) };
  }
}

const cleaner = new Cleaner();

/** PostgreSQL refuses a NUL in text, at every retry. JSON escapes its own, so this touches only titles and the like. */
export const withoutNul: KyselyPlugin = {
  transformQuery: ({ node }) => cleaner.transformNode(node),
  transformResult: async ({ result }) => result,
};
