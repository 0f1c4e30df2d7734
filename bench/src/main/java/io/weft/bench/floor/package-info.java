/** What the machine allows with no messaging provider in the way. */
@Internal
@NullMarked
package io.weft.bench.floor;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
