import { test, type Page } from '@playwright/test';
import { SCENARIOS, type ScenarioKey } from './scenarios';

type Body = (fixtures: { page: Page }) => Promise<unknown>;
// Mapping a tuple keeps its length and order, so each step must appear once, in its place.
type Bound<Steps> = { readonly [N in keyof Steps]: readonly [Steps[N], Body] };

export function journey<K extends ScenarioKey>(
  id: K,
  steps: Bound<(typeof SCENARIOS)[K]['steps']>,
): void {
  const scenario = SCENARIOS[id];
  const given = steps as unknown as readonly (readonly [string, Body])[];
  test(`${scenario.titleDisplay} ${scenario.tag}`, async ({ page }) => {
    // Playwright strips types without checking them, so the run checks too.
    if (JSON.stringify(given.map(([text]) => text)) !== JSON.stringify(scenario.steps)) {
      throw new Error(`${id} has these steps:\n${scenario.steps.join('\n')}`);
    }
    for (const [n, [, body]] of given.entries()) {
      await test.step(scenario.stepsDisplay[n]!, () => body({ page }));
    }
  });
}
