package mpi;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs a test with the name of each transport that needs no driver; see {@link MpiJob#over}. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@MethodSource("mpi.MpiJob#transports")
@interface EveryTransport {}
