import { expect, test } from "vitest";
import { inspect, redactApprovalDisplay } from "../../../app/inspect/index.ts";
import { ACCEPTED_RISKS, readCases } from "../case-files.ts";

const cases = ["display", "masks", "findings"].flatMap(readCases);

test.each(cases.map((entry) => [entry.name ?? `${entry.kind}: ${entry.input}`, entry]))(
  "%s",
  (_title, { input, language, text, shows = [], hides = [], programs = [], risk }) => {
    for (const form of [input, Buffer.from(input)]) {
      const inspection = inspect(form, { language });
      if (text !== undefined) expect(inspection.text).toBe(text);
      for (const part of shows) expect(inspection.text).toContain(part);
      for (const part of hides) expect(JSON.stringify(inspection)).not.toContain(part);
      expect(inspection.programs).toEqual(expect.arrayContaining(programs));
      if (risk) expect(ACCEPTED_RISKS[risk]).toContain(inspection.risk);
      if (!language) expect(redactApprovalDisplay(form)).toBe(inspection.text);
    }
  },
);
