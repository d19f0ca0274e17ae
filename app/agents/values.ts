import * as z from "zod/mini";
import { isNumberLiteral } from "../protocol/number-literal.ts";

/** A number in a hook payload, where `300.0` arrives as a `NumberLiteral`. */
export const payloadNumberSchema = z.pipe(
  z.transform((value) => (isNumberLiteral(value) ? Number(value) : value)),
  z.number(),
);

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isNumberLiteral(value);
}

export function getValueAtPath(values: unknown, path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), values);
}
