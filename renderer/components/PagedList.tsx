import { type ReactNode, useState } from "react";

interface Props<Item> {
  label: string;
  className?: string;
  items: readonly Item[];
  /** The number of items that are shown at first. By default, one page. */
  initialCount?: number;
  /** Returns an `li` with a key. */
  renderItem: (item: Item, index: number) => ReactNode;
}

export const PAGE_SIZE = 100;

export function PagedList<Item>({
  label,
  className,
  items,
  initialCount = PAGE_SIZE,
  renderItem,
}: Props<Item>): ReactNode {
  const [shownCount, setShownCount] = useState(initialCount);
  const hiddenCount = items.length - shownCount;
  if (items.length === 0) return null;
  return (
    <>
      <ul className={className} aria-label={label}>
        {items.slice(0, shownCount).map(renderItem)}
      </ul>
      {hiddenCount > 0 && (
        <button className="link" onClick={() => setShownCount(shownCount + PAGE_SIZE)}>
          Show more ({hiddenCount.toLocaleString("en")} not shown)
        </button>
      )}
    </>
  );
}
