import axe from "axe-core";
import { type App, expect } from "./harness.ts";

export async function expectNoViolation({ page }: App, scenario: string) {
  const { violations } = await page.evaluate<axe.AxeResults>(`${axe.source}; axe.run()`);
  expect
    .soft(
      violations.flatMap(({ id, nodes }) =>
        nodes.map(({ html }) => `${scenario}: ${id}: ${html.slice(0, 200)}`),
      ),
    )
    .toEqual([]);
}
