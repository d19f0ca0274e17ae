// The conventional names of tests. A runner executes any file that it is given, so a rule lets only these vary.

const TEST_DIRECTORY_PATTERN = /(?:^|\/)(?:(?:\w+[_.-])?(?:tests?|specs?)|__tests__|e2e)(?:\/|$)/i;
/** As in `cart.test.ts`, `cart_spec.rb`, `test_cart.py` and `CartTest.php`. The extension may be a glob. */
const TEST_FILE_PATTERN =
  /(?:^|\/)(?:(?:[^/]*[._-])?(?:tests?|spec)|test[_-][^/]*|[^/]*[a-z\d]Test)\.(?:\w+|\*|\{[\w,]+\})$/;

/** Whether `path`, relative to the project, is a test file, a test directory or below one. It may be a glob. */
export function isTestPath(path: string): boolean {
  return !path.includes("..") && (TEST_DIRECTORY_PATTERN.test(path) || TEST_FILE_PATTERN.test(path));
}
