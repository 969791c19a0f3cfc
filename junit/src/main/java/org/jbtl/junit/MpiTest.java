package org.jbtl.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a test that runs on several ranks, each a JVM of its own with this one's class path. MPI is
 * initialised before, with {@code ERRORS_ARE_FATAL} replaced by exceptions, and finalised after.
 *
 * <p>Each rank makes its own instance of the class, and runs its {@code BeforeAll}, {@code
 * BeforeEach} and their counterparts. This JVM runs those for all tests, but not those for each.
 * The test fails with the first rank's failure, and the ranks' output is printed.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(MpiExtension.class)
public @interface MpiTest {
  /** Returns the number of ranks. */
  int ranks() default 2;

  /** Returns the seconds after which the ranks are ended, and the test fails. */
  int timeoutSeconds() default 60;

  /** Returns more options for the ranks' JVMs, such as {@code -Djbtl.mca.btl=tcp}. */
  String[] jvmOptions() default {};
}
