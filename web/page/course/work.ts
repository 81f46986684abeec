// What a student has typed at one exercise. Each has a key of its own, so two tabs keep each other's.

import type { Line } from "../protocol.ts";
import { isRecord, lasting } from "../storage.ts";

export interface Work {
  /** The hints that were taken, and the moves that were made. */
  lines: Line[];
  /** What is in the field, checked or not. For an exercise in the stepper, its moves. */
  answer: string;
  isChecked: boolean;
}

function key(lesson: string, exercise: string): string {
  return `work.${JSON.stringify([lesson, exercise])}`;
}

export function readWork(lesson: string, exercise: string): Work {
  const stored = lasting.read(key(lesson, exercise));
  const { lines, answer, isChecked } = isRecord(stored) ? stored : {};
  return {
    lines: Array.isArray(lines) ? lines : [],
    answer: typeof answer === "string" ? answer : "",
    isChecked: isChecked === true,
  };
}

export function writeWork(lesson: string, exercise: string, work: Work): void {
  lasting.write(key(lesson, exercise), { version: 1, ...work });
}
