/** The providers that are compared: how each is tuned, started and reached. */
@Internal
@NullMarked
package io.weft.bench.provider;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
