package eval

import (
	"encoding/xml"
	"slices"
	"time"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Time     float64     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name       string          `xml:"name,attr"`
	Class      string          `xml:"classname,attr"`
	Time       float64         `xml:"time,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Failure    *junitFailure   `xml:"failure"`
	Output     string          `xml:"system-out"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the report as CI systems read it.
func (r *Report) JUnit() ([]byte, error) {
	var suites []*junitSuite
	for _, result := range r.Results {
		if !slices.ContainsFunc(suites, func(s *junitSuite) bool { return s.Name == result.Suite }) {
			suites = append(suites, &junitSuite{Name: result.Suite})
		}
		s := suites[len(suites)-1]
		c := junitCase{Name: result.Name(), Class: result.Suite, Time: result.Seconds, Output: result.Account(true), Properties: []junitProperty{
			{"agent", result.Agent}, {"stop", result.Stop.Reason}, {"expected_answer", result.Provenance.Standing(time.Now())},
		}}
		if !result.Passed {
			c.Failure = &junitFailure{result.Findings[0].Grader, result.Findings[0].Detail, result.Account(false)}
			s.Failures++
		}
		s.Tests, s.Time, s.Cases = s.Tests+1, s.Time+result.Seconds, append(s.Cases, c)
	}
	text, err := xml.MarshalIndent(struct {
		XMLName  xml.Name      `xml:"testsuites"`
		Tests    int           `xml:"tests,attr"`
		Failures int           `xml:"failures,attr"`
		Time     float64       `xml:"time,attr"`
		Suites   []*junitSuite `xml:"testsuite"`
	}{Tests: len(r.Results), Failures: r.Failed, Time: r.Seconds, Suites: suites}, "", "  ")
	return slices.Concat([]byte(xml.Header), text, []byte("\n")), err
}
