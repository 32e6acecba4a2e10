import { expect, test } from '@playwright/test';

test('REF-FULL-001 a returned order is refunded', async ({ page }) => {
  await page.goto('/warehouse?fixture=delivered-order');
  await page.getByRole('button', { name: 'Receive all' }).click();
  await expect(page.getByLabel('Refunded to card')).toHaveText('£51.00');
});

test('REF-PART-002 a refund never exceeds what was paid', async ({ page }) => {
  await page.goto('/support?fixture=skillet-refunded');
  await page.getByLabel('Amount').fill('20.00');
  await page.getByRole('button', { name: 'Refund' }).click();
  await expect(page.getByText('£16.00 remains')).toBeVisible();
});

test('REF-LATE-001 returns close after 30 days', async ({ page }) => {
  await page.goto('/orders?fixture=delivered-31-days-ago');
  await page.getByRole('button', { name: 'Return' }).click();
  await expect(page.getByText('Contact support')).toBeVisible();
});
