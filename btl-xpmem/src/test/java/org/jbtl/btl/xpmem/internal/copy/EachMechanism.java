package org.jbtl.btl.xpmem.internal.copy;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a test once for each value of {@code btl_xpmem_single_copy} that forces a single copy. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@ValueSource(strings = {"mapped", "xpmem", "cma"})
@interface EachMechanism {}
