import { expect, test } from '@playwright/test';

test('CART-KEEP-001 a basket is still there next week', async ({ page }) => {
  await page.goto('/basket?fixture=week-old-basket');
  await expect(page.getByText('Teapot')).toBeVisible();
});

test('CART-STOCK-001 no more than is in stock', async ({ page }) => {
  await page.goto('/basket?fixture=three-mugs-left');
  await page.getByLabel('Quantity').fill('5');
  await page.getByRole('button', { name: 'Update' }).click();
  await expect(page.getByText('Only 3 left')).toBeVisible();
});

test('CART-PRICE-001 a price change is pointed out', async ({ page }) => {
  await page.goto('/basket?fixture=dearer-skillet');
  await expect(page.getByText('£35.00, was £32.00')).toBeVisible();
});

test('CART-MERGE-001 a basket follows its owner', async ({ page }) => {
  await page.goto('/sign-in?fixture=knife-added-on-phone');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByText('Bread knife')).toBeVisible();
});

test('CART-MERGE-002 a guest basket survives signing in', async ({ page }) => {
  await page.goto('/sign-in?fixture=guest-with-two-items');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByLabel('Items in basket')).toHaveText('3');
});

test('CART-CODE-001 a code reduces only the goods', async ({ page }) => {
  await page.goto('/basket?fixture=mugs-and-teapot');
  await page.getByLabel('Discount code').fill('WELCOME10');
  await page.getByRole('button', { name: 'Apply' }).click();
  await expect(page.getByLabel('Goods')).toHaveText('£36.00');
  await expect(page.getByLabel('Delivery')).toHaveText('£3.95');
});

test('FIND-TYPO-001 a misspelt word finds the product', async ({ page }) => {
  await page.goto('/search?q=collander');
  await expect(page.getByRole('article').first()).toContainText('Colander');
});
