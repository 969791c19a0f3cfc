/**
 * The engine's interface, which starts at {@link org.jbtl.engine.Engine}. An API adds only its
 * signatures, its units and its exception.
 *
 * <p>Data is a buffer, an offset in bytes, a {@code long} count and a {@link
 * org.jbtl.engine.DataType}. A buffer is a primitive array, a {@link java.nio.Buffer} or a {@link
 * java.lang.foreign.MemorySegment}, and belongs to the call until that returns or its request
 * completes. Any thread may make any call, but only one at a time a collective one on one object.
 *
 * <p>Calls on an engine, a communicator, a request, a window or a file give their errors to its
 * {@link org.jbtl.engine.ErrorPolicy}. Values, such as groups and datatypes, throw {@link
 * org.jbtl.engine.MpiError}, and are used inside {@link org.jbtl.engine.Engine#local}.
 */
package org.jbtl.engine;
