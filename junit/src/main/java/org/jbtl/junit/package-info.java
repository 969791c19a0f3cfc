/** Runs JUnit 5 tests on several MPI ranks; see {@link org.jbtl.junit.MpiTest}. */
@NullMarked
package org.jbtl.junit;

import org.jspecify.annotations.NullMarked;
