package console

import (
	"net/url"

	"interlock/internal/core/authority"
)

// admissionOf reads the inputs of the template "admission".
func admissionOf(form url.Values) authority.Admission {
	return authority.Admission{
		Owner: form.Get("owner"), TechnicalOwner: form.Get("technical_owner"), MissingAPI: form.Get("missing_api"), WhyNotSimpler: form.Get("why_not_simpler"),
		DriftCost: form.Get("drift_cost"), RetireWhen: form.Get("retire_when"), RetirementOwner: form.Get("retirement_owner"),
	}
}
