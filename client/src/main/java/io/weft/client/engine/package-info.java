/**
 * A connection's protocol state. Nothing here blocks, owns a thread or reads a clock by itself, and
 * one thread at a time may call.
 */
@Internal
@NullMarked
package io.weft.client.engine;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
