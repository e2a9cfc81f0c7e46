package io.eventd.aggregator.operator;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Type information for objects that are passed by reference between chained operators and never serialized. */
public final class PassThroughTypeInfo<T> extends TypeInformation<T> {
    private static final long serialVersionUID = 1;

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig config) {
        return new PassThroughSerializer<>();
    }

    @Override
    @SuppressWarnings("unchecked") // Flink uses the class only to describe the stream.
    public Class<T> getTypeClass() {
        return (Class<T>) Object.class;
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public boolean canEqual(@Nullable Object other) {
        return other instanceof PassThroughTypeInfo;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return canEqual(other);
    }

    @Override
    public int hashCode() {
        return PassThroughTypeInfo.class.hashCode();
    }

    @Override
    public String toString() {
        return "PassThrough";
    }

    private static final class PassThroughSerializer<T> extends TypeSerializerSingleton<T> {
        private static final long serialVersionUID = 1;

        private static UnsupportedOperationException createNotChainedException() {
            return new UnsupportedOperationException(
                    "This stream is passed by reference, so operator chaining must be enabled.");
        }

        @Override
        public boolean isImmutableType() {
            return true;
        }

        @Override
        public int getLength() {
            return -1;
        }

        @Override
        public T copy(T from) {
            return from;
        }

        @Override
        public T copy(T from, T reuse) {
            return from;
        }

        @Override
        public void copy(DataInputView source, DataOutputView target) {
            throw createNotChainedException();
        }

        @Override
        public T createInstance() {
            throw createNotChainedException();
        }

        @Override
        public void serialize(T record, DataOutputView target) {
            throw createNotChainedException();
        }

        @Override
        public T deserialize(DataInputView source) {
            throw createNotChainedException();
        }

        @Override
        public T deserialize(T reuse, DataInputView source) {
            throw createNotChainedException();
        }

        @Override
        public TypeSerializerSnapshot<T> snapshotConfiguration() {
            throw createNotChainedException();
        }
    }
}
