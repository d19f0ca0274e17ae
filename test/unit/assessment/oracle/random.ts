import { createHash } from "node:crypto";

/** Maps each placeholder to its alternatives. An alternative may hold further placeholders, as `<name>`. */
export type Grammar = Record<string, string[]>;

/** A deterministic source of choices. */
export class Random {
  #state: number;

  constructor(seed: string) {
    this.#state = createHash("sha256").update(seed).digest().readUInt32LE() || 1;
  }

  /** Returns an integer from 0 to `limit - 1`, by xorshift. */
  pickInteger(limit: number): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return Math.floor(((this.#state >>> 0) / 2 ** 32) * limit);
  }

  pickBoolean(percentage: number): boolean {
    return this.pickInteger(100) < percentage;
  }

  pickItem<Item>(items: readonly Item[]): Item {
    return items[this.pickInteger(items.length)]!;
  }

  /** Replaces each `<name>` in `text` with an alternative from `grammar`. Every `<name:1>` gets the same one. */
  expandText(text: string, grammar: Grammar): string {
    const boundValues = new Map<string, string>();
    return text.replace(/<(\w+)(:\d)?>/g, (placeholder, name, binding) => {
      if (!grammar[name]) throw new Error(`The grammar has no rule named ${name}.`);
      const value = boundValues.get(placeholder) ?? this.expandText(this.pickItem(grammar[name]), grammar);
      if (binding) boundValues.set(placeholder, value);
      return value;
    });
  }
}

/** Splits `text` into alternatives, at line breaks and at ` ¦ `. */
export function listAlternatives(text: string): string[] {
  return text
    .trim()
    .split(/\s*[\n¦]\s*/)
    .map((alternative) => alternative.replace("∅", ""));
}
