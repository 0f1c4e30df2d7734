/**
 * The threads of a connection: who drives its engine, and how callers wait. May use {@code engine}.
 */
@Internal
@NullMarked
package io.weft.client.io;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
