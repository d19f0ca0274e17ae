// The source is written for ES2024 and unit-tested in Electron's Node, but the CLI also runs in Node 20.

function groupIntoMap<Key, Item>(
  items: Iterable<Item>,
  getKey: (item: Item, index: number) => Key,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  let index = 0;
  for (const item of items) {
    const key = getKey(item, index++);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(item);
  }
  return groups;
}

function createResolvers<Value>(): PromiseWithResolvers<Value> {
  let resolvers!: Omit<PromiseWithResolvers<Value>, "promise">;
  const promise = new Promise<Value>((resolve, reject) => {
    resolvers = { resolve, reject };
  });
  return { promise, ...resolvers };
}

Map.groupBy ??= groupIntoMap;
Object.groupBy ??= (items, getKey) =>
  Object.setPrototypeOf(Object.fromEntries(groupIntoMap(items, getKey)), null);
Promise.withResolvers ??= createResolvers;
