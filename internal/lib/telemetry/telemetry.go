// Package telemetry makes OpenTelemetry traces. A span carries ids and error codes, and never a value or a message.
package telemetry

import (
	"context"
	"os"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"interlock/internal/fault"
)

// Wanted reports whether the environment names a collector.
func Wanted() bool {
	return os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
}

// Start exports spans over OTLP/HTTP, if that is wanted, until stop.
func Start(ctx context.Context, version string) (stop func(), err error) {
	if !Wanted() {
		return func() {}, nil
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, fault.New(fault.InvalidInput, "traces cannot be exported: %v", err).Next("Check the OTEL_ variables.")
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter),
		sdk.WithResource(resource.NewSchemaless(attribute.String("service.name", "interlock"), attribute.String("service.version", version))))
	otel.SetTracerProvider(provider)
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
		defer cancel()
		_ = provider.Shutdown(ctx) // a collector that is down must not keep the process
	}, nil
}

// Span begins a span with one id. End takes its outcome.
func Span(ctx context.Context, name, idKind, id string) (_ context.Context, end func(error)) {
	ctx, span := otel.Tracer("interlock").Start(ctx, name, trace.WithAttributes(attribute.String("interlock."+idKind, id)))
	return ctx, func(err error) {
		if err != nil {
			span.SetStatus(codes.Error, string(fault.From(err).Code))
		}
		span.End()
	}
}

// Note adds an id to the context's span.
func Note(ctx context.Context, idKind, id string) {
	trace.SpanFromContext(ctx).SetAttributes(attribute.String("interlock."+idKind, id))
}
